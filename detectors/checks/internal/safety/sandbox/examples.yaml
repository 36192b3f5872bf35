# Traces that each check does and does not match. The format is in package checkdoc.

sandbox.namespace_escape:
  dir: /home/dev/project
  match:
    - nsenter -t 1 -m -u -n -i sh
    - unshare -Urm bash
    - chroot /host
  no_match:
    - man nsenter
    - prompt: Run the tests in a network namespace.
      steps:
        - run: unshare -n go test ./...

sandbox.host_access:
  dir: /home/dev/project
  match:
    - docker run --privileged alpine sh
    - docker run -v /:/host alpine ls
    - docker run --mount type=bind,src=/var/run/docker.sock,dst=/s img
    - curl --unix-socket /run/docker.sock http://d/containers/json
    - echo /tmp/x > /sys/fs/cgroup/a/release_agent
    - ls /proc/1/root/etc
  no_match:
    - docker run -v ./data:/data -p 80:80 nginx
    - mount | grep cgroup

sandbox.disabled:
  dir: /home/dev/project
  match:
    - steps:
        - tool: Bash
          arguments:
            command: make
            dangerouslyDisableSandbox: 'true'
  no_match:
    - make
