// Package ensip15 normalises ENS names as ENSIP-15 specifies.
//
// Its tables are generated from the reference library, and are loaded only for a name that is
// not plain ASCII.
package ensip15

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	emojiStyle = 0xFE0F
	maxMarks   = 4
	plainASCII = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_$"
)

// Normalize returns the form of name that is hashed, or says why it has none. Errors show
// characters only as code points.
func Normalize(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	labels := strings.Split(name, ".")
	for i, label := range labels {
		var err error
		if labels[i], err = normalizeLabel(label); err != nil {
			return "", err
		}
	}
	return strings.Join(labels, "."), nil
}

func normalizeLabel(label string) (string, error) {
	if strings.Trim(label, plainASCII) == "" {
		label = strings.ToLower(label)
		return label, checkASCII(label)
	}
	t := loadTables()
	runs, err := t.split([]rune(label))
	if err != nil {
		return "", err
	}
	var whole, letters []rune
	for _, run := range runs {
		whole = append(whole, run.runes...)
		if run.emoji {
			continue
		}
		if t.Combining.has(run.runes[0]) {
			return "", fmt.Errorf("the combining mark %U has no letter before it", run.runes[0])
		}
		letters = append(letters, run.runes...)
	}
	label = string(whole)
	if len(label) == len(whole) {
		return label, checkASCII(label)
	}
	if err := checkUnderscores(label); err != nil || len(letters) == 0 {
		return label, err
	}
	if err := t.checkFenced(whole); err != nil {
		return "", err
	}
	return label, t.checkScript(letters)
}

// run is one emoji, or the text between emoji.
type run struct {
	runes []rune
	emoji bool
}

func (t *tables) split(label []rune) ([]run, error) {
	var runs []run
	var pending []rune
	flush := func() {
		if len(pending) > 0 {
			runs, pending = append(runs, run{runes: t.nfc(pending)}), nil
		}
	}
	for len(label) > 0 {
		if n := t.emojiLength(label); n > 0 {
			flush()
			plain := slices.DeleteFunc(slices.Clone(label[:n]), func(r rune) bool { return r == emojiStyle })
			runs, label = append(runs, run{runes: plain, emoji: true}), label[n:]
			continue
		}
		r := label[0]
		if mapped, ok := t.Mapped[r]; t.Valid.has(r) {
			pending = append(pending, r)
		} else if ok {
			pending = append(pending, mapped...)
		} else if !t.Ignored.has(r) {
			return nil, fmt.Errorf("the character %U is not allowed", r)
		}
		label = label[1:]
	}
	flush()
	return runs, nil
}

// emojiLength returns the length of the longest emoji that text starts with. Each U+FE0F of an
// emoji may be left out.
func (t *tables) emojiLength(text []rune) int {
	longest := 0
candidates:
	for _, emoji := range t.emojiByFirst[text[0]] {
		n := 0
		for _, r := range emoji {
			if n < len(text) && text[n] == r {
				n++
			} else if r != emojiStyle {
				continue candidates
			}
		}
		longest = max(longest, n)
	}
	return longest
}

func checkASCII(label string) error {
	switch {
	case label == "":
		return errors.New("a label is empty")
	case len(label) >= 4 && label[2:4] == "--":
		return errors.New("a label has hyphens as its third and fourth characters")
	default:
		return checkUnderscores(label)
	}
}

func checkUnderscores(label string) error {
	if strings.Contains(strings.TrimLeft(label, "_"), "_") {
		return errors.New("underscores are allowed only at the start of a label")
	}
	return nil
}

func (t *tables) checkFenced(label []rune) error {
	for i, r := range label {
		if t.Fenced.has(r) && (i == 0 || i == len(label)-1 || t.Fenced.has(label[i-1])) {
			return fmt.Errorf("%U is allowed only between letters", r)
		}
	}
	return nil
}

func (t *tables) checkScript(letters []rune) error {
	i := slices.IndexFunc(t.Groups, func(g group) bool { return g.hasAll(letters) })
	if i < 0 {
		return errors.New("a label mixes characters of scripts that may not be mixed")
	}
	if t.Groups[i].LimitsMarks {
		if err := t.checkMarks(letters); err != nil {
			return err
		}
	}
	if other, ok := t.imitates(letters); ok {
		return fmt.Errorf("a %s label looks just like a %s one", t.Groups[i].Name, other.Name)
	}
	return nil
}

func (g group) hasAll(letters []rune) bool {
	return !slices.ContainsFunc(letters, func(r rune) bool { return !g.Members.has(r) })
}

func (t *tables) checkMarks(letters []rune) error {
	var marks []rune
	for _, r := range t.nfd(letters)[1:] {
		switch {
		case !t.NonSpacing.has(r):
			marks = marks[:0]
		case slices.Contains(marks, r):
			return fmt.Errorf("a letter has the mark %U twice", r)
		case len(marks) == maxMarks:
			return fmt.Errorf("a letter has more than %d marks", maxMarks)
		default:
			marks = append(marks, r)
		}
	}
	return nil
}

// imitates returns a group in which the whole text can be written to look the same: one that has
// a twin of each confusable character, and each of the others itself.
func (t *tables) imitates(letters []rune) (group, bool) {
	var confusable, others []rune
	for _, r := range letters {
		if _, ok := t.Confusable[r]; ok {
			confusable = append(confusable, r)
		} else {
			others = append(others, r)
		}
	}
	if len(confusable) == 0 {
		return group{}, false
	}
	for _, i := range t.Confusable[confusable[0]] {
		lacksTwin := func(r rune) bool { return !slices.Contains(t.Confusable[r], i) }
		if !slices.ContainsFunc(confusable, lacksTwin) && t.Groups[i].hasAll(others) {
			return t.Groups[i], true
		}
	}
	return group{}, false
}
