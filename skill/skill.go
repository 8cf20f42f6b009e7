// Package skill holds chaintool's Agent Skill, which teaches a coding agent to use the command.
package skill

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/chaintool-go/chaintool/fault"
)

// Text is SKILL.md.
//
//go:embed chaintool/SKILL.md
var Text string

// Install writes the skill into a folder of skills, and returns its path. A different text that is
// already there, which the user may have edited, is kept beside it; backup is then its path.
func Install(folder string) (path, backup string, err error) {
	path = filepath.Join(folder, "chaintool", "SKILL.md")
	old, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	case err == nil && !bytes.Equal(old, []byte(Text)):
		backup, err = keep(path, old)
	}
	if err == nil {
		err = os.WriteFile(path, []byte(Text), 0o644)
	}
	if err != nil {
		return "", "", fault.Wrap(err, fault.InvalidInput, "Name a folder that you can write to with --dir.", "cannot install the skill: %v", err)
	}
	return path, backup, nil
}

func keep(path string, old []byte) (string, error) {
	f, err := os.CreateTemp(filepath.Dir(path), "SKILL.md.*.bak")
	if err != nil {
		return "", err
	}
	_, err = f.Write(old)
	return f.Name(), errors.Join(err, f.Close())
}
