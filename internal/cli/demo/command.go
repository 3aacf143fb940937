// Package demo is the command `hongyan demo`. It starts a node on new data, gives a made-up shop a month of history, and
// shows a campaign and a digest. Nothing leaves the machine.
package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/hongyan-sms/hongyan/internal/app"
	"github.com/hongyan-sms/hongyan/internal/cli/console"
)

// options are the command's flags. The demo reads no other configuration, so no variable can point it at real data.
type options struct {
	listen, data string
	once         bool
	days         uint8
}

// Command returns the command.
func Command() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use: "demo", Short: "Try it out: made-up customers, and a campaign that sends nothing", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	command.Flags().BoolVar(&o.once, "once", false, "exit after the campaign and the digest, instead of serving on")
	command.Flags().Uint8Var(&o.days, "days", historyDays, "how many days of history to make up")
	command.Flags().StringVar(&o.listen, "listen", "", "the address to serve on (default "+app.DefaultListen+", or a free port if that is taken)")
	command.Flags().StringVar(&o.data, "data", "", "a new or empty folder to keep the data in (default a temporary one, removed at exit)")
	return command
}

func (o options) run(cmd *cobra.Command) (err error) {
	listener, err := o.openListener()
	if err != nil {
		return err
	}
	defer listener.Close()
	if o.data == "" {
		o.data, err = os.MkdirTemp("", "hongyan-demo-")
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(o.data)) }()
	} else if err := makeEmptyFolder(o.data); err != nil {
		return err
	}
	log, err := os.OpenFile(filepath.Join(o.data, "hongyan.log"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	clock := new(pastClock)
	node, err := app.OpenDemo(cmd.Context(), app.Config{Data: o.data, Listen: listener.Addr().String(), Clock: clock.now}, log)
	if err != nil {
		return err
	}
	// After Ctrl-C the server stays up until the tour has cleaned up.
	serving, stop := context.WithCancel(context.WithoutCancel(cmd.Context()))
	defer stop()
	served := make(chan error, 1)
	go func() { served <- node.Serve(serving, listener) }()

	t := tour{cmd: cmd, out: console.New(cmd), server: "http://" + listener.Addr().String(), folder: o.data, days: int(o.days)}
	err = t.run(node, clock)
	if err == nil && !o.once {
		t.printNextSteps(log.Name())
		err = t.offerConsole(node)
	}
	if err == nil && !o.once {
		context.AfterFunc(cmd.Context(), stop)
	} else {
		stop()
	}
	return errors.Join(err, <-served, node.Close())
}

func (o options) openListener() (net.Listener, error) {
	if o.listen != "" {
		return net.Listen("tcp", o.listen)
	}
	if listener, err := net.Listen("tcp", app.DefaultListen); err == nil {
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
