// The tag keeps `go install ./...`, which pre-commit runs, from installing this beside graft.
//go:build contract

// Relay is the first program in a test's sandbox. It serves a Unix socket on a loopback port, and
// runs a command whose ANTHROPIC_BASE_URL is that port.
//
//	relay SOCKET COMMAND [ARG...]
package main

import (
	"io"
	"log"
	"net"
	"os"
	"os/exec"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("relay: ")
	interfaces, err := net.Interfaces()
	if err != nil {
		log.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			log.Fatalf("the sandbox is not sealed: the network interface %s is up", i.Name)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				log.Fatal(err)
			}
			go forward(client, os.Args[1])
		}
	}()
	cmd := exec.Command(os.Args[2], os.Args[3:]...)
	cmd.Env = append(os.Environ(), "ANTHROPIC_BASE_URL=http://"+listener.Addr().String())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	os.Exit(cmd.ProcessState.ExitCode())
}

func forward(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		log.Print(err)
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}
