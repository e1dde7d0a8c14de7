batch_sent: '{count} request(s) to {model} went in the batch {batch}, which may take 24 hours. If you stop this run, the same command collects it.'
batch_resumed: 'Collecting the batch {batch}, which an earlier run sent to {model}.'
batch_progress: 'Batch {batch}: {status}, {done} of {total} done.'
batch_in_rounds: budget_usd does not cover all the calls of {model} at their most, so the rest wait for a batch to end.
batch_file_gone: 'The provider no longer has a file of the results of the batch {batch}. Its rows count as failed.'
batch_left: '{count} request(s) to {model} are in a batch that was never collected, and are paid for again. With .batch=true they would be collected.'
batch_not_streamed: '{model} answers live here, so .batch is not used and the standard price applies.'
batch_queue_full: "The account's queue for {model} has no room for that batch. Waiting {seconds:g} s, then sending {count} request(s)."
batch_files_left: "These files of a batch could not be deleted, and stay at {server}: {files}."
answers_held: "{count} answer(s) of an app with no .version are from an earlier run, whose pending batch judges them. Once it is collected, the app is asked afresh."
