package action

// Network is where a wallet lives.
type Network struct {
	// Family is "evm" or "svm".
	Family string `json:"protocolFamily"`
	// ID is a name such as "base" or "solana-devnet".
	ID string `json:"networkId,omitempty"`
	// ChainID is decimal on EVM chains, and the genesis hash on Solana.
	ChainID string `json:"chainId,omitempty"`
}

// Provider is a named group of actions.
type Provider struct {
	Name        string
	Description string
	Actions     []*Action
	// OptIn keeps the actions out of a model's tool list until the provider is named in
	// [Options.Offer]. They can always be called.
	OptIn bool
	// Supports reports whether the actions work on a network. Nil means everywhere.
	Supports func(Network) bool
}

// EVM is a [Provider.Supports] for actions that work on any EVM chain.
func EVM(n Network) bool { return n.Family == "evm" }
