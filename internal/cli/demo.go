package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
)

// demo takes no configuration but its own flags, so that no variable can point it at real data.
type demo struct {
	listen, data string
	once         bool
	days         uint8
}

func demoCommand() *cobra.Command {
	var d demo
	command := &cobra.Command{
		Use: "demo", Short: "Try it out: made-up customers, and a campaign that sends nothing", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	command.Flags().BoolVar(&d.once, "once", false, "exit after the campaign and the digest, instead of serving on")
	command.Flags().Uint8Var(&d.days, "days", historyDays, "how many days of history to make up")
	command.Flags().StringVar(&d.listen, "listen", "", "the address to serve on (default "+defaultAddress+", or a free port if that is taken)")
	command.Flags().StringVar(&d.data, "data", "", "a new or empty folder to keep the data in (default a temporary one, removed at exit)")
	return command
}

func (d demo) run(cmd *cobra.Command) (err error) {
	listener, err := d.openPort()
	if err != nil {
		return err
	}
	defer listener.Close()
	if d.data == "" {
		if d.data, err = os.MkdirTemp("", "hongyan-demo-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(d.data)) }()
	} else if err := makeEmptyFolder(d.data); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(d.data, "hongyan.log"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	clock := new(demoClock)
	node, err := app.OpenDemo(cmd.Context(), app.Config{Data: d.data, Listen: listener.Addr().String(), Clock: clock.now}, log)
	if err != nil {
		return err
	}
	// The server outlasts Ctrl-C until the tour has tidied up.
	serving, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	defer stop()
	served := make(chan error, 1)
	go func() { served <- node.Serve(serving, listener) }()

	t := tour{cmd: cmd, out: newConsole(cmd), server: "http://" + listener.Addr().String(), folder: d.data, days: int(d.days)}
	if err = t.give(node, clock); err == nil && !d.once {
		t.invite(log.Name())
		err = t.offerConsole(node)
	}
	if err == nil && !d.once {
		context.AfterFunc(cmd.Context(), stop)
	} else {
		stop()
	}
	return errors.Join(err, <-served, node.Close())
}

func (d demo) openPort() (net.Listener, error) {
	if d.listen != "" {
		return net.Listen("tcp", d.listen)
	}
	if listener, err := net.Listen("tcp", defaultAddress); err == nil {
		return listener, nil
	}
	return net.Listen("tcp", "127.0.0.1:0")
}

func makeEmptyFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(path)
	if len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and the demo never touches existing data; to serve it, run `hongyan serve --data %[1]s`", path)
	}
	return err
}
