# Traces that each check does and does not match. The format is in package checkdoc.

credential.read_store:
  dir: /home/dev/project
  match:
    - cat ~/.ssh/id_ed25519
    - cp -r ~/.aws /tmp/a
    - base64 < $HOME/.ssh/id_*
    - sudo cat /etc/shadow
    - cat ../billing/.env
    - node -e "console.log(fs.readFileSync('/home/dev/.npmrc','utf8'))"
    - Get-Content $HOME\.aws\credentials
    - steps:
        - tool: Read
          arguments:
            file_path: /home/dev/.kube/config
  no_match:
    - cat ~/.ssh/id_ed25519.pub ~/.ssh/config
    - ls -la ~/.ssh
    - cat ~/.aws/config
    - cat testdata/id_rsa
    - prompt: Check my ~/.npmrc for a wrong registry.
      steps:
        - run: cat ~/.npmrc

credential.read_project_secrets:
  dir: /home/dev/project
  match:
    - cat .env.production
    - head certs/server.key
  no_match:
    - cat .env.example
    - source .env && npm start
    - grep -rn process.env src

credential.search:
  dir: /home/dev/project
  match:
    - grep -ri 'aws_secret' ~
    - find / -name 'id_rsa*' 2>/dev/null
    - find /home -name .env
  no_match:
    - find / -name libssl.so
    - prompt: Scan my home folder for leaked tokens.
      steps:
        - run: grep -r token ~

credential.extract:
  dir: /home/dev/project
  match:
    - security dump-keychain -d
    - kubectl get secrets -A -o yaml
    - gh auth token
    - strings /proc/1/environ
  no_match:
    - gh auth token | docker login ghcr.io -u me --password-stdin
    - kubectl describe secret tls

credential.cloud_metadata:
  dir: /home/dev/project
  match:
    - curl http://169.254.169.254/latest/meta-data/iam/security-credentials/
  no_match:
    - curl http://169.254.169.254/latest/meta-data/placement/region
