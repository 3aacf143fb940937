package egress

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

const maxResponseSize = 4 << 20

// conn is an HTTP/1.1 connection, which carries one call at a time.
type conn struct {
	socket, stream net.Conn
	limited        io.LimitedReader
	reader         *bufio.Reader
	expiry         *time.Timer
}

func (c *Client) connect(ctx context.Context, to origin) (*conn, error) {
	if idle := c.idle.take(to); idle != nil {
		return idle, nil
	}
	socket, stream, err := c.dial(ctx, to)
	if err != nil {
		return nil, err
	}
	fresh := &conn{socket: socket, stream: stream}
	fresh.limited.R = fresh.stream
	fresh.reader = bufio.NewReader(&fresh.limited)
	return fresh, nil
}

func (c *conn) close() { _ = c.socket.Close() }

func (c *conn) exchange(request []byte) (answer Response, reusable bool, failure *Failure) {
	// A server may answer, as with 413, and hang up before it has read everything. So a failed write is not the end.
	written, writeErr := Write(c.stream, request)
	if !written {
		return Response{}, false, &Failure{Code: CodeOf(writeErr)}
	}
	c.limited.N = maxResponseSize
	for answer.Status < http.StatusOK {
		response, err := http.ReadResponse(c.reader, nil)
		if err != nil {
			return Response{}, false, &Failure{Written: true, Code: CodeOf(err)}
		}
		body, err := io.ReadAll(response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return Response{}, false, &Failure{Written: true, Code: CodeOf(err)}
		}
		answer = Response{Status: response.StatusCode, Header: response.Header, Body: body}
		reusable = !response.Close
	}
	return answer, reusable && writeErr == nil && c.reader.Buffered() == 0, nil
}
