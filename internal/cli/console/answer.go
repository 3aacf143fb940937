package console

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"
)

// ReadAnswer reads one line. It returns "" at the end of the input, or when ctx ends.
func ReadAnswer(ctx context.Context, answers io.Reader) string {
	typed := make(chan string, 1)
	go func() { // A read cannot be interrupted.
		line, _ := bufio.NewReader(answers).ReadString('\n')
		typed <- line
	}()
	select {
	case answer := <-typed:
		return answer
	case <-ctx.Done():
		return ""
	}
}

// IsYes reports whether an answer agrees, in English or Chinese.
func IsYes(answer string) bool {
	return slices.Contains([]string{"y", "yes", "是"}, strings.ToLower(strings.TrimSpace(answer)))
}
