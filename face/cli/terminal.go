package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/chaintool-go/chaintool/internal/progress"
	"github.com/chaintool-go/chaintool/internal/text"
)

// color is an ANSI graphic rendition.
type color string

const (
	plain  color = ""
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// style says whether a stream takes colours.
type style bool

func styleOf(w io.Writer) style {
	if os.Getenv("NO_COLOR") != "" {
		return false
	}
	force := os.Getenv("CLICOLOR_FORCE")
	return style((force != "" && force != "0") || takesEscapes(w))
}

func (s style) paint(c color, words string) string {
	if !s || c == plain || words == "" {
		return words
	}
	return "\x1b[" + string(c) + "m" + words + "\x1b[0m"
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// takesEscapes leaves out Windows' old console, which prints them as they are.
func takesEscapes(w io.Writer) bool {
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == ""
	return isTerminal(w) && os.Getenv("TERM") != "dumb" && !oldConsole
}

const (
	// quietTime is how long work may take before its progress is shown.
	quietTime = 400 * time.Millisecond
	frameTime = 100 * time.Millisecond
	clearLine = "\r\x1b[K"
)

// showProgress keeps one line of a terminal up to date on long work. done erases it.
func showProgress(ctx context.Context, w io.Writer, title string) (_ context.Context, done func()) {
	if !takesEscapes(w) {
		return ctx, func() {}
	}
	var status atomic.Value
	status.Store(title)
	ctx = progress.With(ctx, func(done, total int, message string) {
		if total > 0 {
			message = fmt.Sprintf("%d/%d %s", done, total, message)
		}
		status.Store(text.Clean(message, 70))
	})
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		for i, wait := 0, quietTime; ; i, wait = i+1, frameTime {
			select {
			case <-time.After(wait):
				fmt.Fprintf(w, "%s%c %s", clearLine, frames[i%len(frames)], status.Load())
			case <-stop:
				if i > 0 {
					fmt.Fprint(w, clearLine)
				}
				return
			}
		}
	}()
	return ctx, func() { close(stop); <-stopped }
}
