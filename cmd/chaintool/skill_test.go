package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/chaintool-go/chaintool/skill"
)

func TestSkillFormat(t *testing.T) {
	front := regexp.MustCompile(`^---\nname: chaintool\ndescription: ([^\n<>:]+)\n(?:(?:license|compatibility): [^\n:]+\n)*---\n`).FindStringSubmatch(skill.Text)
	if front == nil || len(front[1]) > 1024 || strings.Count(skill.Text, "\n") > 500 {
		t.Error("the front matter or the length is not as the Agent Skills format asks")
	}
}

// TestSkillExamples runs each example on the test chain, with its stablecoin for Base's USDC.
func TestSkillExamples(t *testing.T) {
	t.Parallel()
	s := newSetting(t)
	u := s.user(t)
	localize := strings.NewReplacer(`"base"`, `"local"`, "USDC", "USD6", "$ME", "$alice", "$BOB", "$bob", "$ROUTER", "$v2Router", "$HASH", "$v2_swap")
	words := regexp.MustCompile(`'[^']*'|\S+`)
	link, ran := "", 0
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(skill.Text, -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			args := words.FindAllString(s.expand(localize.Replace(strings.ReplaceAll(line, "$LINK", link))), -1)[1:]
			for i := range args {
				args[i] = strings.Trim(args[i], "'")
			}
			out, err := u.command(args...).CombinedOutput()
			if err != nil || strings.Contains(string(out), `"success":false`) {
				t.Errorf("%s\nended with %v: %s", line, err, out)
			} else if args[1] == "prepare_tx" && args[0] == "run" {
				if link = decode[prepared](t, out).Handoff.URL; link == "" {
					t.Errorf("%s\ngave no link: %s", line, out)
				}
			}
			ran++
		}
	}
	if ran < 10 {
		t.Errorf("only %d examples were found", ran)
	}
}
