package cue

import (
	"fmt"
	"strconv"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"
)

const (
	maxValues = 20_000
	maxDepth  = 64
	// textPerValue is how many bytes of text count as one more value.
	textPerValue = 256
)

// bulk estimates from its syntax how large a file is once its references, loops and calls are followed.
// An evaluation cannot be stopped, and a dozen lines of CUE can fill any memory.
type bulk struct {
	// named holds the values of all fields of one name, whatever their scope, which errs towards too much.
	named     map[string][]ast.Node
	following map[string]bool
	values    int
	texts     int
	depth     int
	fault     error
	file      string
}

func checkBulk(file string, syntax ast.Node) error {
	b := &bulk{file: file, named: map[string][]ast.Node{}, following: map[string]bool{}}
	// The first pass follows no reference, and shows that the tree is small enough to walk for names.
	if b.weigh(syntax); b.fault != nil {
		return b.fault
	}
	ast.Walk(syntax, b.name, nil)
	b.values = 0
	b.weigh(syntax)
	return b.fault
}

func (b *bulk) name(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.Field:
		name, _, _ := ast.LabelName(n.Label)
		b.named[name] = append(b.named[name], n.Value)
		if alias, ok := n.Label.(*ast.Alias); ok {
			b.named[alias.Ident.Name] = append(b.named[alias.Ident.Name], n.Value)
		}
	case *ast.LetClause:
		b.named[n.Ident.Name] = append(b.named[n.Ident.Name], n.Expr)
	}
	return true
}

func (b *bulk) refuse(at ast.Node, format string, args ...any) {
	if b.fault == nil {
		b.fault = Error{b.file, max(at.Pos().Line(), 1), max(at.Pos().Column(), 1), fmt.Sprintf(format, args...)}
	}
}

func (b *bulk) add(at ast.Node, values int) {
	if b.values += values; b.values > maxValues {
		b.refuse(at, "the file comes to more than the limit of %d values", maxValues)
	}
}

// weigh adds a node's values to the count, and returns how many they were.
func (b *bulk) weigh(node ast.Node) int {
	before := b.values
	ast.Walk(node, b.visit, nil)
	return max(b.values-before, 1)
}

func (b *bulk) visit(node ast.Node) (descend bool) {
	if b.fault != nil {
		return false
	}
	switch n := node.(type) {
	case *ast.Field:
		b.weigh(n.Value)
	case *ast.StructLit:
		nest(b, n, n.Elts)
	case *ast.ListLit:
		nest(b, n, n.Elts)
	case *ast.BasicLit:
		if b.add(n, 1+len(n.Value)/textPerValue); n.Kind == token.STRING {
			b.texts++
		}
	case *ast.Ident:
		b.follow(n, n.Name)
	case *ast.SelectorExpr:
		name, _, _ := ast.LabelName(n.Sel)
		if name == "Range" || name == "Repeat" {
			b.refuse(n, "%s has no limit to its size: write the values out", name)
		}
		b.follow(n, name)
	case *ast.IndexExpr:
		if literal, ok := n.Index.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			name, _ := strconv.Unquote(literal.Value)
			b.follow(n, name)
			return false
		}
		return true
	case *ast.BinaryExpr:
		b.operate(n)
	case *ast.CallExpr:
		b.weigh(n.Fun)
		multiply(b, n, n.Args)
	case *ast.Comprehension:
		b.loop(n)
	default:
		return true
	}
	return false
}

func nest[N ast.Node](b *bulk, at ast.Node, members []N) {
	b.add(at, 1)
	if b.depth++; b.depth > maxDepth {
		b.refuse(at, "the file is nested deeper than the limit of %d levels", maxDepth)
	}
	for _, member := range members {
		b.weigh(member)
	}
	b.depth--
}

func (b *bulk) follow(at ast.Node, name string) {
	if b.add(at, 1); b.following[name] {
		return
	}
	b.following[name] = true
	for _, value := range b.named[name] {
		b.weigh(value)
	}
	delete(b.following, name)
}

func (b *bulk) operate(n *ast.BinaryExpr) {
	texts := b.texts
	b.add(n, 1)
	b.weigh(n.X)
	b.weigh(n.Y)
	if n.Op == token.MUL && b.texts > texts {
		b.refuse(n, "repeated text has no limit to its size: write it out")
	}
}

func (b *bulk) loop(n *ast.Comprehension) {
	factors := []ast.Node{n.Value}
	for _, clause := range n.Clauses {
		if loop, ok := clause.(*ast.ForClause); ok {
			factors = append(factors, loop.Source)
		} else {
			b.weigh(clause)
		}
	}
	multiply(b, n, factors)
}

func multiply[N ast.Node](b *bulk, at ast.Node, factors []N) {
	product := 1
	for _, factor := range factors {
		product = min(product*b.weigh(factor), maxValues+1)
	}
	b.add(at, product)
}
