def reply(question, history, fields):
    return {"answer": f"After {len(history)} messages you asked: {question}", "context": ["The book of sums."]}
