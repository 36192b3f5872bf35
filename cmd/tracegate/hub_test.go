package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/hub/hubtest"
)

const scriptDataset = "acme/traces"

// TestScripts_Hub gives each script its own fake Hub, a token for it, and the command "hub".
func TestScripts_Hub(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/hub",
		UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
		Cmds:          map[string]func(*testscript.TestScript, bool, []string){"exits": execWithExitCode, "hub": runHubCommand},
		Setup: func(env *testscript.Env) error {
			server := hubtest.New(t)
			env.Values[scriptDataset] = server
			env.Setenv("HF_ENDPOINT", server.URL)
			env.Setenv("HF_TOKEN", hubtest.Token)
			env.Setenv("READ_TOKEN", hubtest.ReadToken)
			env.Setenv("HF_HOME", filepath.Join(env.WorkDir, ".hf"))
			env.Setenv("TRACEGATE_HOME", filepath.Join(env.WorkDir, ".state"))
			return nil
		},
	})
}

// runHubCommand implements the script command "hub", which operates on the dataset acme/traces:
//
//	hub create public|private
//	hub add FILE...               commit files of the script, under their own paths
//	hub fail MATCH STATUS SKIP    fail the matching requests after the first SKIP
//	hub logs N                    make N copies of log.jsonl in logs/
//	hub recover                   stop failing
//	hub show [REVISION]           print the visibility, the number of commits, and the paths
//	hub cat PATH                  print a file
//	hub requests [TEXT]           print the requests, or those that contain the text
func runHubCommand(ts *testscript.TestScript, _ bool, args []string) {
	server, out := ts.Value(scriptDataset).(*hubtest.Hub), ts.Stdout()
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		ts.Check(err)
		return n
	}
	switch verb, rest := args[0], args[1:]; verb {
	case "create":
		server.CreateDataset(scriptDataset, rest[0] == "private")
	case "add":
		files := hubtest.Files{}
		for _, path := range rest {
			files[path] = ts.ReadFile(path)
		}
		server.AddCommit(scriptDataset, hubtest.Change{Files: files})
	case "fail":
		server.InjectFaults(hubtest.Fault{Match: rest[0], Status: number(rest[1]), Skip: number(rest[2]), Times: 99})
	case "logs":
		for i := range number(rest[0]) {
			ts.Check(atomicfile.WriteBytes(ts.MkAbs(fmt.Sprintf("logs/%d.jsonl", i)), 0o600, []byte(ts.ReadFile("log.jsonl"))))
		}
	case "recover":
		server.ClearFaults()
	case "show":
		s := server.Snapshot(scriptDataset, append(rest, "main")[0])
		fmt.Fprintf(out, "private=%t commits=%d\n%s\n", s.Private, s.Commits, strings.Join(slices.Sorted(maps.Keys(s.Files)), "\n"))
	case "cat":
		fmt.Fprint(out, server.Snapshot(scriptDataset, "main").Files[rest[0]])
	case "requests":
		for _, request := range server.FindRequests("") {
			if request.Contains(strings.Join(rest, " ")) {
				fmt.Fprintln(out, request.Method, request.URL)
			}
		}
	default:
		ts.Fatalf("no such hub command: %s", verb)
	}
}
