// Package worker runs the 1Password SDK in a child process. The SDK takes more memory than the whole
// daemon, has one instance for each process, and can be broken for good by one network error.
//
// The child is the same binary. It reads Requests from its standard input and writes a Reply to each,
// as lines of JSON, and ends when its input does.
package worker

import op "github.com/1password/onepassword-sdk-go"

// Subcommand is the argument that makes the binary a worker.
const Subcommand = "onepassword-worker"

// MaxReply is the most bytes of one Reply.
const MaxReply = 8 << 20

// Credentials are those of one service account.
type Credentials struct {
	Token                               string
	IntegrationName, IntegrationVersion string
}

// Operation is a call of the SDK.
type Operation string

// The operations, with the fields of the Request and the Reply that each uses.
const (
	ListVaults   Operation = "ListVaults"   // gives Vaults
	ListItems    Operation = "ListItems"    // takes Vault, gives Overviews
	GetItems     Operation = "GetItems"     // takes Vault and IDs, gives the Items that exist
	Resolve      Operation = "Resolve"      // takes References, gives Resolved
	ReadFile     Operation = "ReadFile"     // takes Vault, ID and File, gives Content
	GetVariables Operation = "GetVariables" // takes an environment's ID, gives Variables
	CreateItem   Operation = "CreateItem"   // takes Item
	PutItem      Operation = "PutItem"      // takes Item
	DeleteItem   Operation = "DeleteItem"   // takes Vault and ID
)

// Writes reports whether the operation counts towards the quota for writes.
func (o Operation) Writes() bool { return o == CreateItem || o == PutItem || o == DeleteItem }

// Request is one operation. Each has its credentials, so that a new worker can sign in by itself.
type Request struct {
	Credentials Credentials
	Operation   Operation

	Vault, ID       string
	IDs, References []string
	File            op.FileAttributes
	Item            op.Item
}

// Reply is the outcome of a Request.
type Reply struct {
	Failure Failure

	Vaults    []op.VaultOverview
	Overviews []op.ItemOverview
	Items     []op.Item
	Resolved  map[string]Resolved
	Content   []byte
	Variables []op.EnvironmentVariable

	// Size is how many bytes the daemon has read for it.
	Size int `json:"-"`
}

// Resolved is the value behind a secret reference, or why there is none.
type Resolved struct {
	Value  string
	Reason op.ResolveReferenceErrorTypes
}
