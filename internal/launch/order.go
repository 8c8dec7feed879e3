package launch

// The variables by which a launch speaks to the programs inside it.
const (
	// ChannelVariable holds the socket on which a confined command asks for uah or a served program.
	ChannelVariable = "UAH_CHANNEL"
	// ServedVariable holds the folder of stand-ins for served programs, which belongs first on PATH.
	ServedVariable = "UAH_SERVED"
	// CallerVariable tells uah the launch that it works for, as NUMBER:ROOT. Its gate commands get that launch's plan.
	CallerVariable = "UAH_CALLER"
)

// The steps at which a supervisor asks the engine.
const (
	// Start asks to run a call's command.
	Start = "start"
	// Serve asks to run a program that a launched command has started.
	Serve = "serve"
	// End reports what a launched command was refused.
	End = "end"
)

// Request is a supervisor's question to the engine.
type Request struct {
	Step string `json:"step"`
	// Dir is the folder of the call, which chooses the worktree.
	Dir     string `json:"cwd"`
	Runtime string `json:"runtime,omitempty"`
	Session string `json:"session,omitempty"`
	// Env is the supervisor's environment. It travels beside the request.
	Env []string `json:"-"`
	// Tier is the best at which the supervisor can confine.
	Tier string `json:"tier,omitempty"`
	// Folder is the new launch's own, in uah's state. The command may read it.
	Folder string `json:"folder,omitempty"`

	// Line is the text that a hook has judged, and Argv what is really started.
	Line string   `json:"line,omitempty"`
	Argv []string `json:"argv,omitempty"`
	// Agent marks a whole worker that a person has named. It is no call, and so is not judged.
	Agent bool `json:"agent,omitempty"`
	// Write lists the files that a client's own wrapper writes.
	Write []string `json:"write,omitempty"`

	// Launch is the number of the launch that asks, or that has ended.
	Launch int64 `json:"launch,omitempty"`
	// In is the folder that a served program was started in, and Changed holds the variables that were set for it.
	In      string   `json:"in,omitempty"`
	Changed []string `json:"changed,omitempty"`

	Denied []Denial `json:"denied,omitempty"`
	Failed bool     `json:"failed,omitempty"`
	// Finish says that the call in Argv and In is over, and that no hook will say so.
	Finish bool `json:"finish,omitempty"`
}

// Denial is something that a command was refused.
type Denial struct {
	// Access is "read", "write", "socket", "connect" or "signal"; or "create" for a file that was moved aside.
	Access string `json:"access"`
	Target string `json:"target"`
	// MovedTo is where the file is now.
	MovedTo string `json:"moved_to,omitempty"`
}

// Order is the engine's answer. The zero value runs nothing.
type Order struct {
	// Say is printed for the agent: why nothing runs, or what was denied.
	Say string `json:"say,omitempty"`
	// Failed says that nothing could be decided, as opposed to a refusal.
	Failed bool `json:"failed,omitempty"`
	// InPlace says that a program gets no launch of its own, and runs under its caller's plan.
	InPlace bool `json:"in_place,omitempty"`

	// Launch is the number of the launch's event, and Root its worktree.
	Launch int64  `json:"launch,omitempty"`
	Root   string `json:"root,omitempty"`
	Plan   *Plan  `json:"plan,omitempty"`
	// Argv and Dir are set for a served program. Set holds variables to add, as NAME=VALUE.
	Argv []string `json:"argv,omitempty"`
	Dir  string   `json:"dir,omitempty"`
	Set  []string `json:"set,omitempty"`
	// Temp is the command's own temp folder, to be removed if it is left empty.
	Temp string `json:"temp,omitempty"`
	// Finish asks for an [End] in any case: no hook will report this call's result, and it may change files.
	Finish bool `json:"finish,omitempty"`
	// Explain asks for an [End] if the command fails, even with no denial.
	Explain bool `json:"explain,omitempty"`

	// Hooks names the git hooks that a served program must hand back, to run under its caller's plan.
	Hooks []string `json:"hooks,omitempty"`
	// Receiver is the plan for the receiving side of a push to a folder.
	Receiver *Plan `json:"receiver,omitempty"`
	// Outputs maps each file that uah writes in Folder to the path that its caller asked for.
	Outputs map[string]string `json:"outputs,omitempty"`
}

// The folders inside a launch's own.
const (
	ServedFolder = "served"
	HooksFolder  = "hooks"
	FilesFolder  = "files"
)

// ReceivePack is the stand-in, in [HooksFolder], for the receiving side of a push to a folder.
const ReceivePack = "git-receive-pack"
