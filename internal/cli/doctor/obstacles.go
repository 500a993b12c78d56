package doctor

import "fmt"

// The obstacles that are always worded alike.
var (
	switchedOff = Obstacle{
		Kind:   "switched-off",
		Cause:  "STEADYPLAN_OFF is set, so steadyplan only runs the engine.",
		Remedy: "Unset it.",
	}
	noRepairs = Obstacle{
		Kind:   "switched-off",
		Cause:  "Every repair is switched off.",
		Remedy: "Look at STEADYPLAN_DISABLE and at the settings file.",
	}
	noProviders = Obstacle{
		Kind:   "no-provider",
		Cause:  "No configuration here uses a provider, so there is nothing to guard.",
		Remedy: "Go to the directory where you plan, or name it with -chdir. If it calls modules, run steadyplan init.",
	}
	notInstalled = Obstacle{
		Kind:   "not-installed",
		Cause:  "It is not installed for this engine and platform.",
		Remedy: "Run steadyplan init.",
	}
	wrongVersion = Obstacle{
		Kind:   "wrong-version",
		Cause:  "The installed version does not seem to meet the configuration's constraints.",
		Remedy: "Run steadyplan init -upgrade.",
	}
	reattachedByUser = Obstacle{
		Kind:   "reattached",
		Cause:  "TF_REATTACH_PROVIDERS names it, so the engine talks to your own process.",
		Remedy: "Take it out of that variable.",
	}
)

func noEngine(err error) Obstacle {
	return Obstacle{Kind: "no-engine", Cause: "There is no engine to run.", Remedy: err.Error()}
}

func brokenEngine(path string) Obstacle {
	return Obstacle{
		Kind:   "no-engine",
		Cause:  path + " did not give its version.",
		Remedy: "Check that it runs on this system, or set STEADYPLAN_ENGINE to one that does.",
	}
}

func unfollowedLauncher(err error) Obstacle {
	return Obstacle{
		Kind: "launcher",
		Cause: fmt.Sprintf("steadyplan cannot follow the launcher here (%v). "+
			"A run is guarded only if it starts terraform or tofu by name.", err),
		Remedy: "Set STEADYPLAN_ENGINE to the real engine, or have the launcher run steadyplan in the engine's place.",
		Unsure: true,
	}
}

func remoteBackend(backend string) Obstacle {
	return Obstacle{
		Kind: "remote-backend",
		Cause: fmt.Sprintf("The %s backend plans on another machine, out of steadyplan's reach, "+
			"unless the workspace is set to local execution.", backend),
		Remedy: "Set the workspace to local execution, or see steadyplan help bundle.",
		Unsure: true,
	}
}

func brokenSettings(err error) Obstacle {
	return Obstacle{Kind: "settings", Cause: err.Error(), Remedy: "Correct that. Until then steadyplan does not plan."}
}

func unreadableConfiguration(err error) Obstacle {
	return Obstacle{
		Kind:   "configuration",
		Cause:  "steadyplan cannot read the configuration: " + err.Error(),
		Remedy: "Run steadyplan validate, and correct what it finds.",
	}
}

func unreadableInstallation(err error) Obstacle {
	return Obstacle{
		Kind:   "installation",
		Cause:  "steadyplan cannot tell which providers are installed: " + err.Error(),
		Remedy: "Correct that, and run steadyplan init.",
	}
}

func failedCheck(err error) Obstacle {
	return Obstacle{Kind: "checksum", Cause: "A run would stop at its check of the providers.", Remedy: err.Error()}
}

// The notes.
const (
	untestedPlatformNote = "steadyplan is tested on " + testedPlatform + " only. For this platform it is just compiled."
	followedLauncherNote = "steadyplan follows the launcher to the engine that it starts, but not into a container. " +
		"The launcher was not run, so any variables that it sets are not counted here."
)

func askedManagerNote(name string) string {
	return "The launcher belongs to " + name + ", which each run asks for the engine and its variables. " +
		"It was not asked now, so those variables are not counted here."
}

func otherPlatformNote(platform string) string {
	return "The engine is built for " + platform + ", so the providers for that platform are the ones guarded."
}

func unusedBundleNote(source string) string {
	return "This directory has a bundle of " + source + ", but the official package is installed, " +
		"so the plain engine is not guarded. Run steadyplan bundle --install."
}
