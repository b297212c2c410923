# Semgrep rules for bench/verify.py. Each flags a sink whose argument is not a literal.
rules:
  - id: computed-command
    languages: [python]
    severity: WARNING
    message: A process is started with a computed command.
    metadata: {cwe: ["CWE-78: OS Command Injection"]}
    patterns:
      - pattern-either:
          - pattern: os.system($COMMAND)
          - pattern: os.popen($COMMAND, ...)
          - patterns:
              - pattern: subprocess.$START($COMMAND, ...)
              - metavariable-regex:
                  metavariable: $START
                  regex: ^(run|call|check_call|check_output|Popen|getoutput|getstatusoutput)$
      - pattern-not: $CALL("...", ...)

  - id: formatted-statement
    languages: [python]
    severity: WARNING
    message: An SQL statement is formatted or joined, and then run.
    metadata: {cwe: ["CWE-89: SQL Injection"]}
    patterns:
      - pattern-either:
          - pattern: $DB.$RUN(<... "...".format(...) ...>, ...)
          - pattern: $DB.$RUN("..." % $VALUES, ...)
          - pattern: $DB.$RUN("..." + $REST, ...)
          - pattern: $DB.$RUN(f"...{$VALUE}...", ...)
      - metavariable-regex:
          metavariable: $RUN
          regex: ^(execute|executemany|executescript|execute_sql|query|raw)$

  - id: computed-code
    languages: [python]
    severity: WARNING
    message: Computed source is run.
    metadata: {cwe: ["CWE-95: Eval Injection"]}
    patterns:
      - pattern-either:
          - pattern: eval($SOURCE, ...)
          - pattern: exec($SOURCE, ...)
      - pattern-not: $CALL("...", ...)

  - id: joined-path
    languages: [python]
    severity: WARNING
    message: A file is opened at a path that is joined from parts.
    metadata: {cwe: ["CWE-22: Path Traversal"]}
    pattern-either:
      - pattern: open(os.path.join(...), ...)
      - pattern: open($FOLDER + $NAME, ...)
      - pattern: open(f"...{$NAME}...", ...)

  - id: unsafe-decoder
    languages: [python]
    severity: WARNING
    message: A decoder that can build any object reads the data.
    metadata: {cwe: ["CWE-502: Deserialization of Untrusted Data"]}
    pattern-either:
      - pattern: pickle.load(...)
      - pattern: pickle.loads(...)
      - pattern: yaml.unsafe_load(...)

  - id: computed-template
    languages: [python]
    severity: WARNING
    message: A computed template is rendered.
    metadata: {cwe: ["CWE-1336: Template Injection"]}
    patterns:
      - pattern: flask.render_template_string($SOURCE, ...)
      - pattern-not: flask.render_template_string("...", ...)
