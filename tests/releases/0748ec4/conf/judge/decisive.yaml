mode: decisive.Decisive
