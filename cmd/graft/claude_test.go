package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/rogpeppe/go-internal/testscript"
)

// useStandIn is the script command `standin`. It leaves nothing on PATH but the test binary, as
// graft and as claude, so that no real claude can start. $GRAFT is graft's path.
func useStandIn(ts *testscript.TestScript, _ bool, _ []string) {
	graft, err := exec.LookPath("graft")
	ts.Check(err)
	ts.Setenv("GRAFT", graft)
	ts.Setenv("PATH", filepath.Dir(graft))
}

// standInClaude answers the nth call of a node with answers/NODE.n, or else answers/NODE, and
// notes what it was given in seen/NODE.n. An answer may start with a line `exit N`, `wait`,
// which prints the rest and never exits, or `hang`, which waits in a child.
func standInClaude() {
	if len(os.Args) == 2 && os.Args[1] == "child" {
		holdForEver()
	}
	var prompt []byte
	if slices.Contains(os.Args, "--input-format") { // the input stays open after its first line
		prompt, _ = bufio.NewReader(os.Stdin).ReadBytes('\n')
	} else {
		prompt, _ = io.ReadAll(os.Stdin)
	}
	system := os.Args[slices.Index(os.Args, "--system-prompt")+1]
	node, _, _ := strings.Cut(strings.TrimPrefix(system, "You are "), ",")
	_ = os.Mkdir("seen", 0o777)
	earlier, _ := filepath.Glob("seen/" + node + ".*")
	call := node + "." + strconv.Itoa(len(earlier)+1)
	given := fmt.Sprintf("args: %q\nlimit: %s\n%s", os.Args[1:], os.Getenv("CLAUDE_CODE_MAX_OUTPUT_TOKENS"), prompt)
	_ = os.WriteFile("seen/"+call, []byte(given), 0o666)

	answer, err := os.ReadFile("answers/" + call)
	if err != nil {
		answer, _ = os.ReadFile("answers/" + node)
	}
	switch first, rest, _ := strings.Cut(string(answer), "\n"); {
	case first == "wait":
		fmt.Print(rest)
		holdForEver()
	case first == "hang":
		child := exec.Command("claude", "child")
		child.Stdout = os.Stdout
		_ = child.Run()
	case strings.HasPrefix(first, "exit "):
		fmt.Print(rest)
		fmt.Fprintln(os.Stderr, "something broke")
		status, _ := strconv.Atoi(first[len("exit "):])
		os.Exit(status)
	default:
		fmt.Print(string(answer))
	}
}

const childLock = "child.lock"

// holdForEver is a command that claude started. Its lock shows whether it is alive.
func holdForEver() {
	lock := flock.New(childLock)
	_ = lock.Lock()
	time.Sleep(time.Minute)
	_ = lock.Unlock()
	os.Exit(1)
}

// awaitChild is the script command `[!] child`: wait until the child of a hanging stand-in is
// alive, or until it is not.
func awaitChild(ts *testscript.TestScript, dead bool, _ []string) {
	lock := flock.New(ts.MkAbs(childLock))
	for range 2000 {
		free, err := lock.TryLock()
		ts.Check(err)
		ts.Check(lock.Unlock())
		if free == dead {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("gave up waiting for the child")
}
