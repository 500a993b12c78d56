package learn

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steadyplan/steadyplan/internal/guard/rules"
	"github.com/steadyplan/steadyplan/internal/settings"
	"github.com/steadyplan/steadyplan/internal/textfile"
)

// appendToFile appends a text to the file at path, or to a new one in dir if path is
// empty, and returns the file's name.
func appendToFile(path, dir, addition string) (string, error) {
	file := rulesFile{target: filepath.Join(dir, settings.FileName), mode: 0o644}
	if path == "" {
		path = file.target
	} else if err := file.open(path); err != nil {
		return "", err
	}
	content := withAddition(file.content, addition)
	if !bytes.HasSuffix(textfile.Decode(content), []byte(addition)) {
		return "", fmt.Errorf("%s is unchanged, as rules can only be added to a file in UTF-8. "+
			"Save it as UTF-8 and run this again, or add these rules yourself:\n\n%s", path, addition)
	}
	if _, err := rules.Parse(settings.FileName, content, nil); err != nil {
		return "", fmt.Errorf("%s is unchanged, as it would not load with the new rules: %w", path, err)
	}
	if err := replaceFile(file.target, content, file.mode); err != nil {
		return "", fmt.Errorf("%s is unchanged: %w\nMake its directory writable, or add these rules yourself:\n\n%s",
			path, err, addition)
	}
	return path, nil
}

// withAddition returns content, a blank line and addition, in the content's own line ends.
func withAddition(content []byte, addition string) []byte {
	switch text := string(textfile.Decode(content)); {
	case text == "", strings.HasSuffix(text, "\n\n"):
	case strings.HasSuffix(text, "\n"):
		addition = "\n" + addition
	default:
		addition = "\n\n" + addition
	}
	if bytes.Contains(content, []byte("\r\n")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return slices.Concat(content, []byte(addition))
}

// rulesFile is a .steadyplan.hcl as it is before learning.
type rulesFile struct {
	// target is the path with its links followed, so that the file is replaced and a link stays one.
	target  string
	mode    fs.FileMode
	content []byte
}

func (f *rulesFile) open(path string) (err error) {
	f.target, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(f.target)
	if err != nil {
		return err
	}
	f.mode = info.Mode().Perm()
	f.content, err = settings.ReadFile(f.target)
	return err
}

// replaceFile gives path its new content whole or not at all.
func replaceFile(path string, data []byte, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close())
	if err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
