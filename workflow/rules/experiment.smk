"""An experiment's samples, or a sweep's points and seeds, as separate jobs."""


checkpoint plan:
    input:
        config["spec"],
    output:
        WORK / "jobs.tsv",
    log:
        WORK / "logs/plan.log",
    params:
        options=["--output", str(OUT), *SEARCH],
    threads: THREADS
    shell:
        "musicc experiment {input:q} {params.options:q} --threads {threads} --list-jobs"
        " > {output:q} 2> {log:q}"


rule sample:
    input:
        spec=config["spec"],
        plan=WORK / "jobs.tsv",
    output:
        touch(WORK / "done/{job}"),
    log:
        WORK / "logs/{job}.log",
    params:
        options=["--output", str(OUT), *SEARCH],
    threads: THREADS
    shell:
        "musicc experiment {input.spec:q} {params.options:q} --threads {threads}"
        " --job {wildcards.job} 2> {log:q}"


rule merge:
    input:
        spec=config["spec"],
        jobs=lambda _: [WORK / "done" / row["job"] for row in listed(checkpoints.plan)],
    output:
        # Snakemake would delete the report of a run in which only an external method failed.
        touch(WORK / "merged"),
    log:
        WORK / "logs/merge.log",
    params:
        options=["--output", str(OUT), *SEARCH],
    threads: THREADS
    shell:
        "musicc experiment {input.spec:q} {params.options:q} --threads {threads} --merge"
        " > {log:q} 2>&1"
