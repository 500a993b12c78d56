package toolbox

import (
	"os"
	"path/filepath"
	"runtime"
)

// Environment returns all the variables for a run of the engine or of
// steadyplan. Nothing of the caller's gets in but PATH: no credentials, proxy or
// settings. The folder private gets a home, a cache and temporary files, and
// is where the caller puts CLIConfigFile. Keep its path short, for sockets.
func Environment(engine Engine, private string) (map[string]string, error) {
	env := map[string]string{
		"HOME":           filepath.Join(private, "home"),
		"XDG_CACHE_HOME": filepath.Join(private, "cache"),
		"TMPDIR":         filepath.Join(private, "tmp"),
	}
	for _, dir := range env {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}
	if runtime.GOOS == "windows" {
		env["USERPROFILE"], env["APPDATA"], env["LOCALAPPDATA"] = env["HOME"], env["HOME"], env["XDG_CACHE_HOME"]
		env["TMP"], env["TEMP"] = env["TMPDIR"], env["TMPDIR"]
		for _, name := range []string{"SYSTEMROOT", "COMSPEC", "PATHEXT"} { // few programs start without these
			env[name] = os.Getenv(name)
		}
	}
	env["PATH"] = filepath.Dir(engine.Path) + string(os.PathListSeparator) + os.Getenv("PATH")
	env["STEADYPLAN_ENGINE"] = engine.Path
	env["TF_CLI_CONFIG_FILE"] = filepath.Join(private, CLIConfigFile)
	env["TF_CLI_ARGS"] = "-no-color"
	env["TF_IN_AUTOMATION"] = "1"
	env["TF_INPUT"] = "0"
	env["CHECKPOINT_DISABLE"] = "1"

	// These keep cloud providers from searching for credentials.
	env["AWS_EC2_METADATA_DISABLED"] = "true"
	env["AWS_ACCESS_KEY_ID"] = "test"
	env["AWS_SECRET_ACCESS_KEY"] = "test"
	env["GOOGLE_OAUTH_ACCESS_TOKEN"] = "test"
	env["GCE_METADATA_HOST"] = "127.0.0.1:9"
	return env, nil
}

// CLIConfigFile is the name under which Environment expects the CLI configuration.
const CLIConfigFile = "cli.tfrc"

// Environ turns variables into the form that exec.Cmd takes.
func Environ(env map[string]string) []string {
	list := make([]string, 0, len(env))
	for name, value := range env {
		list = append(list, name+"="+value)
	}
	return list
}
