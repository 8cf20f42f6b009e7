package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/skill"
)

func skillCommand(env *environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "skill",
		Short:   "Print the Agent Skill, or install it",
		Example: "  chaintool skill install\n  chaintool skill > SKILL.md",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprint(env.stdout, skill.Text)
			return err
		},
	}
	cmd.AddCommand(skillInstallCommand(env))
	return cmd
}

func skillInstallCommand(env *environment) *cobra.Command {
	type installed struct {
		Path   string `json:"installed"`
		Backup string `json:"backup,omitempty"`
	}
	var dir string
	var project bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Put the Agent Skill where coding agents look for it",
		Long: "Write SKILL.md under ~/.claude/skills, for Claude Code, and ~/.agents/skills, for Codex, Cursor and\n" +
			"others. A different text that is already there is kept as a .bak file.",
		Example: "  chaintool skill install\n  chaintool skill install --project",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			folders, err := skillFolders(dir, project)
			if err != nil {
				return err
			}
			done := make([]installed, len(folders))
			for i, folder := range folders {
				if done[i].Path, done[i].Backup, err = skill.Install(folder); err != nil {
					return err
				}
			}
			return env.show(done)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "install into this `folder` of skills alone")
	cmd.Flags().BoolVar(&project, "project", false, "install under the current folder, not the home folder")
	return cmd
}

func skillFolders(dir string, project bool) ([]string, error) {
	if dir != "" {
		return []string{dir}, nil
	}
	base := "."
	if !project {
		var err error
		if base, err = os.UserHomeDir(); err != nil {
			return nil, fault.Wrap(err, fault.InvalidInput, "Pass --project or --dir.", "there is no home folder")
		}
	}
	return []string{filepath.Join(base, ".claude", "skills"), filepath.Join(base, ".agents", "skills")}, nil
}
