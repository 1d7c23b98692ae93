"""Each sample of a sheet as a separate job."""

from functools import cache


@cache
def samples():
    """Each sample's name and read files, by job number; a name may not be fit for a path."""
    files = {}
    for row in listed(checkpoints.plan):
        files.setdefault(row["sample"], []).append(row["file"])
    return {str(job): sample for job, sample in enumerate(files.items(), 1)}


checkpoint plan:
    input:
        config["sheet"],
    output:
        WORK / "samples.tsv",
    log:
        WORK / "logs/plan.log",
    localrule: True
    shell:
        "musicc map --sheet {input:q} --list > {output:q} 2> {log:q}"


rule sample:
    input:
        sheet=config["sheet"],
        reference=config["index"],
        reads=lambda wildcards: samples()[wildcards.job][1],
    output:
        directory(WORK / "mapped/{job}"),
    log:
        WORK / "logs/{job}.log",
    params:
        options=lambda wildcards: [f"--sample={samples()[wildcards.job][0]}", *SEARCH],
    threads: THREADS
    shell:
        "musicc map --sheet {input.sheet:q} --index {input.reference:q} {params.options:q}"
        " --threads {threads} --output {output:q} 2> {log:q}"


rule merge:
    input:
        reference=config["index"],
        mapped=lambda _: [WORK / "mapped" / job for job in samples()],
    output:
        touch(WORK / "merged"),
    log:
        WORK / "logs/merge.log",
    params:
        out=str(OUT),
    threads: THREADS
    shell:
        "musicc merge {input.mapped:q} --index {input.reference:q} --threads {threads}"
        " --output {params.out:q} 2> {log:q}"
