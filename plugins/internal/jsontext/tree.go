package jsontext

import (
	"bytes"
	"encoding/json"
)

// Node is a JSON value that knows where it was written.
type Node struct {
	// Kind is "object", "list", "string", "number", "boolean" or "null".
	Kind string
	// Key is the name of an object's member.
	Key string
	// Text is a string's content or a number's digits.
	Text string
	// Offset is the first byte of the value, or of its key if it has one.
	Offset int
	// Children are an object's members, repeats included, or a list's items.
	Children []*Node
}

// Get returns an object's last member of a name, as most readers do, or nil. A nil node has no members.
func (n *Node) Get(key string) (member *Node) {
	for _, child := range n.Items() {
		if n.Kind == "object" && child.Key == key {
			member = child
		}
	}
	return member
}

// Items returns a node's children. A nil node has none.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// String returns the content of a string, and "" for any other node or for nil.
func (n *Node) String() string {
	if n == nil || n.Kind != "string" {
		return ""
	}
	return n.Text
}

// Parse reads one JSON document. Its errors are those of [Decode].
func Parse(data []byte) (*Node, error) {
	if err := Decode(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	p := parser{data, json.NewDecoder(bytes.NewReader(data))}
	p.UseNumber()
	return p.value(), nil
}

// parser reads a document that is known to be valid, so its tokens have no errors.
type parser struct {
	data []byte
	*json.Decoder
}

func (p parser) next() (json.Token, int) {
	offset := len(p.data) - len(bytes.TrimLeft(p.data[p.InputOffset():], " \t\r\n,:"))
	token, _ := p.Token()
	return token, offset
}

func (p parser) value() *Node {
	token, offset := p.next()
	n := &Node{Kind: "null", Offset: offset}
	switch token := token.(type) {
	case string:
		n.Kind, n.Text = "string", token
	case json.Number:
		n.Kind, n.Text = "number", string(token)
	case bool:
		n.Kind = "boolean"
	case json.Delim:
		if n.Kind = "list"; token == '{' {
			n.Kind = "object"
		}
		for p.More() {
			n.Children = append(n.Children, p.child(n.Kind))
		}
		p.next()
	}
	return n
}

func (p parser) child(of string) *Node {
	if of == "list" {
		return p.value()
	}
	key, offset := p.next()
	member := p.value()
	member.Key, _ = key.(string)
	member.Offset = offset
	return member
}
