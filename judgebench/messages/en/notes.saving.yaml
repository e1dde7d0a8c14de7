earlier_run_kept: "{folder} holds a more complete run of this command, and is kept. This one is saved in {instead}."
older_exports: "Left from an earlier run, and not brought up to date: {names}."
answers_saved: "The run ended early. Its {count} answer(s) are saved. To judge them with no new call to the app, give answers={path} in place of model=."
unfinished_answers_moved: The answers of an earlier run that ended early are now in {path}.
summary_in_the_way: '{path} is damaged or is not a run''s summary, so the folder cannot be reused. Delete that folder, or choose another output_dir.'
rows_lost: '{path} has {count} rows, but its run wrote {written}. Restore the file or run again. To use only these rows, copy the file out of the run''s folder.'
answers_of_unfinished_run: "{path} is from a run that ended early, so it may lack some of the cases. Give the same questions= too, to have those counted."
