package syntax

// Walk calls visit for node and then, if visit returns true, walks each of its children.
// It does nothing for a nil node.
func Walk(node Node, visit func(Node) bool) {
	if node == nil || !visit(node) {
		return
	}
	walk := func(children ...Node) { walkAll(children, visit) }
	switch n := node.(type) {
	case *Template:
		walk(n.Parts...)
	case *FormattedValue:
		walk(n.Value)
		walk(n.NestedFields...)
	case *List:
		walk(n.Items...)
	case *Dict:
		walk(n.Items...)
	case *Pair:
		walk(n.Key, n.Value)
	case *Spread:
		walk(n.Value)
	case *Comprehension:
		walk(n.Element)
		walk(n.Clauses...)
	case *Member:
		walk(n.Object)
	case *Index:
		walk(n.Object, n.Key)
	case *Slice:
		walk(n.Low, n.High, n.Step)
	case *Call:
		walk(n.Callee)
		walk(n.Arguments...)
	case *KeywordArgument:
		walk(n.Value)
	case *Unary:
		walk(n.Operand)
	case *Binary:
		walk(n.Left, n.Right)
	case *Conditional:
		walk(n.Condition, n.Then, n.Else)
	case *Assignment:
		walk(n.Target, n.Annotation, n.Value)
	case *Function:
		walk(n.Decorators...)
		walkAll(n.Parameters, visit)
		walk(n.ReturnAnnotation, n.Body)
	case *Parameter:
		walk(n.Target, n.Annotation, n.Default)
	case *Class:
		walk(n.Decorators...)
		walk(n.Bases...)
		walk(n.Body)
	case *Block:
		walk(n.Statements...)
	case *If:
		walk(n.Condition, n.Then, n.Else)
	case *For:
		walk(n.Target, n.Iterable, n.Body, n.Else)
	case *While:
		walk(n.Init, n.Condition, n.Update, n.Body, n.Else)
	case *Try:
		walk(n.Body)
		walkAll(n.Handlers, visit)
		walk(n.Else, n.Finally)
	case *Handler:
		walk(n.Type, n.Target, n.Body)
	case *With:
		walk(n.Items...)
		walk(n.Body)
	case *Switch:
		walk(n.Subject)
		walkAll(n.Cases, visit)
	case *Case:
		walk(n.Pattern, n.Guard, n.Body)
	case *Jump:
		walk(n.Value, n.Cause)
	case *Assert:
		walk(n.Condition, n.Message)
	case *Declaration:
		walk(n.Items...)
	}
}

func walkAll[N Node](nodes []N, visit func(Node) bool) {
	for _, node := range nodes {
		Walk(node, visit)
	}
}

// DottedName returns the text of a name or a chain of members, such as "os.path.join".
// It returns "" for any other node.
func DottedName(node Node) string {
	const maxComponents = 16
	suffix := ""
	for range maxComponents {
		switch n := node.(type) {
		case *Name:
			return n.Text + suffix
		case *Member:
			node, suffix = n.Object, "."+n.Name+suffix
		default:
			return ""
		}
	}
	return ""
}
