//! The output folders of annotation tools, with their side files.

use itertools::Itertools;
use musicc_core::genome::{read_genomes, read_proteomes};

use super::invented::{Call, GENE_BASES, Invented, assert_reads, content, notes};
use crate::support::Scratch;

/// Names and contents. An `@` in a name stands for the genome's.
type Files = Vec<(&'static str, String)>;

/// Checks a tool's files in one folder, in a folder for each genome, and all in one flat folder.
#[track_caller]
fn assert_layouts(files: impl Fn(&Invented) -> Files, has_dna: bool) {
    let (dir, genomes) = (Scratch::new(), [Invented::new(1), Invented::new(10), Invented::new(2)]);
    for genome in &genomes {
        let own = &genome.name;
        for (name, content) in files(genome) {
            dir.write(&format!("each/{own}/out/{}", name.replace('@', "run")), &content);
            let flat =
                if name.contains('@') { name.replace('@', own) } else { format!("{own}_{name}") };
            dir.write(&format!("flat/{flat}"), content);
        }
    }
    assert_reads(&dir.path("each/bin_1/out"), &[&genomes[0]]);
    let expected = genomes.iter().map(Invented::expected).sorted().collect_vec();
    for folder in ["each", "flat"].map(|name| dir.path(name)) {
        let read = read_proteomes(std::slice::from_ref(&folder), &[]).unwrap();
        assert_eq!(read.members.iter().map(content).sorted().collect_vec(), expected, "{folder:?}");
        if has_dna {
            let read = read_genomes(&folder).unwrap().members;
            assert_eq!(
                read.iter().map(|genome| content(&genome.proteome())).sorted().collect_vec(),
                expected
            );
        }
    }
}

fn tag(call: &Call) -> String {
    format!("ID=T_{0};locus_tag=T_{0}", call.number)
}

fn eggnog(genome: &Invented, prefix: &str) -> String {
    let row = |call: &Call| format!("{prefix}{}\t1e-50\t\"a\tb\"\tko:{}", call.number, call.ko);
    format!("## emapper\n#query\tevalue\tDescription\tKEGG_ko\n{}", genome.lines(row))
}

#[test]
fn prokka() {
    let files = |g: &Invented| {
        vec![
            ("@.gff", format!("{}##FASTA\n{}", g.gff("c1", tag), g.fna("c1"))),
            ("@.fna", g.fna("c1")),
            ("@.fsa", g.fna("c1 [gcode=11] [organism=Genus species]")),
            ("@.fasta", g.fna("NODE_1_as_it_was_assembled")),
            ("@.faa", g.faa("T_")),
            ("@.ffn", g.ffn("T_")),
            ("@.gbk", "LOCUS       NODE_1_length_1320_cov_91320 bp   DNA linear\n".to_owned()),
            ("@.txt", "organism: Burkholderia pseudomallei K96243\ncontigs: 1\n".to_owned()),
            ("@.tsv", "locus_tag\tftype\tlength_bp\tgene\nT_1\tCDS\t300\tkatA\n".to_owned()),
            ("@.kofam.txt", g.labels("T_")),
        ]
    };
    assert_layouts(files, true);
}

#[test]
fn bakta_with_its_light_database() {
    let table = "# Annotated with Bakta\n#Sequence Id\tType\tStart\tLocus Tag\tDbXrefs\n\
                 c1\trRNA\t1\tT_9\tKEGG:K01985, RFAM:RF00001\nc1\tcds\t31\tT_1\tSO:0001217\n";
    let files = |g: &Invented| {
        vec![
            ("@.gff3", format!("{}##FASTA\n{}", g.gff("c1", tag), g.fna("c1"))),
            ("@.gbff", g.genbank(|call| format!("/locus_tag=\"T_{}\"", call.number))),
            ("@.fna", g.fna("c1")),
            ("@.faa", g.faa("T_")),
            ("@.hypotheticals.faa", g.faa("T_").lines().take(2).join("\n")),
            ("@.tsv", table.to_owned()),
            ("@.emapper.annotations", eggnog(g, "T_")),
        ]
    };
    assert_layouts(files, true);
}

#[test]
fn pgap_with_labels_under_any_of_its_ids() {
    let ids: [fn(usize) -> String; 3] = [
        |number| format!("tmp_{number}"),
        |number| format!("gnl|extdb|tmp_{number}"),
        |number| format!("lcl|c1_prot_extdb:tmp_{number}_{number}"),
    ];
    for id in ids {
        let files = |g: &Invented| {
            let gff = g.gff("c1", |call| {
                format!("ID=cds-tmp_{0};locus_tag=tmp_{0};protein_id=extdb:tmp_{0}", call.number)
            });
            vec![
                ("annot_with_genomic_fasta.gff", format!("{gff}### FASTA\n{}", g.fna("lcl|c1"))),
                ("annot.gff", gff),
                ("annot.fna", g.fna("lcl|c1 Genus species")),
                ("annot.faa", g.faa("gnl|extdb|tmp_")),
                ("annot_cds_from_genomic.fna", g.ffn("lcl|c1_cds_")),
                ("annot_translated_cds.faa", g.faa("lcl|c1_prot_")),
                ("input.fasta", g.fna("c1")),
                ("checkm.txt", "Bin Id\tCompleteness\r1\t99\r".to_owned()),
                ("kofam.txt", g.lines(|call| format!("{}\t{}", id(call.number), call.ko))),
            ]
        };
        assert_layouts(files, true);
    }
}

fn dram(g: &Invented) -> Files {
    let (contig, prefix) = (format!("{}_c1", g.name), format!("{}_c1_", g.name));
    let rows = g.lines(|call| format!("{prefix}{}\t{}\tc1\tC\t{}", call.number, g.name, call.ko));
    vec![
        ("genes.gff", g.gff(&contig, |call| format!("ID={prefix}{};start_type=GTG;", call.number))),
        ("genes.fna", g.ffn(&prefix)),
        ("genes.faa", g.faa(&prefix)),
        ("scaffolds.fna", g.fna(&contig)),
        ("annotations.tsv", format!("\tfasta\tscaffold\trank\tko_id\n{rows}")),
        ("rrnas.tsv", "scaffold\tfasta\tbegin\tend\n".to_owned()),
    ]
}

#[test]
fn dram_with_one_bin_or_several() {
    assert_layouts(dram, true);
    let (dir, a, b) = (Scratch::new(), Invented::new(1), Invented::new(10));
    for ((name, first), (_, second)) in dram(&a).into_iter().zip(dram(&b)) {
        dir.write(&format!("dram/{name}"), first + &second);
    }
    let said = notes(&assert_reads(&dir.path("dram"), &[&a, &b]));
    for words in ["genes.gff with", "scaffolds as 2 genomes", "side files", "genes.fna"] {
        assert!(said.contains(words), "{said}");
    }
    let genomes = read_genomes(&dir.path("dram")).unwrap().members;
    assert_eq!((&*genomes[1].name, content(&genomes[1].proteome())), ("bin_10", b.expected()));
    assert!(dir.ok(&["index", "dram", "--keep-pooled", "-o", "x"]).stderr.contains("of 1 genome "));
    let named = read_proteomes(&[dir.path("dram/genes.gff")], &[dir.path("dram/annotations.tsv")]);
    assert_eq!(content(&named.unwrap().members[0]), a.expected());
    // Without the scaffolds, the proteins serve.
    std::fs::remove_file(dir.path("dram/scaffolds.fna")).unwrap();
    assert_reads(&dir.path("dram"), &[&a, &b]);
}

#[test]
fn mgnify() {
    let files = |g: &Invented| {
        vec![
            ("@.gff", g.gff("c1", |call| format!("{};kegg=ko:{}", tag(call), call.ko))),
            ("@.fna", g.fna("c1")),
            ("@.faa", g.faa("T_")),
            ("@_eggNOG.tsv", eggnog(g, "T_")),
            ("@_kegg_modules.tsv", "KEGG_module\tCounts\nM00001\t3\n".to_owned()),
            ("@_ko_counts.tsv", "KO\tCounts\nK00001\t3\n".to_owned()),
            ("@_rRNAs.fasta", format!(">c1__SSU\n{}\n", "ACGGT".repeat(20))),
            (
                "@_crisprcasfinder.gff",
                "##gff-version 3\nc1\tx\tCRISPR\t1\t25\t.\t.\t.\tID=c\n".to_owned(),
            ),
            ("@_virify.gff", g.gff("c1|prophage-1:900", |call| format!("ID=v{}", call.number))),
            ("@_sanntis.gff", "##gff-version 3\n".to_owned()),
            ("@_mobilome.gff", g.gff("c1", tag).lines().take(2).join("\n")),
        ]
    };
    assert_layouts(files, true);
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    for (name, content) in files(&genome) {
        dir.write(&format!("MGYG0/MGYG001/genome/{}", name.replace('@', "MGYG001")), content);
    }
    dir.write("MGYG0/MGYG001/pan-genome/pan-genome.fna", Invented::new(2).ffn("group_"));
    assert_reads(&dir.path(""), &[&genome]);
}

#[test]
fn eggnog_mapper_from_a_genome_or_from_proteins() {
    let predicted = |g: &Invented| {
        let decorated =
            g.gff("c1", |call| format!("ID=c1_{};em_KEGG_ko=ko:{}", call.number, call.ko));
        vec![
            ("@.emapper.genepred.fasta", g.faa("c1_")),
            (
                "@.emapper.genepred.gff",
                g.gff("c1", |call| format!("ID=1_{};start_type=GTG;", call.number)),
            ),
            ("@.emapper.decorated.gff", decorated),
            ("@.emapper.annotations", eggnog(g, "c1_")),
        ]
    };
    assert_layouts(predicted, false);
    assert_layouts(|g| [predicted(g), vec![("@.fna", g.fna("c1"))]].concat(), true);
    assert_layouts(|g| predicted(g)[..3].to_vec(), false);
    let from_proteins = |g: &Invented| {
        vec![
            ("@.faa", g.faa("T_")),
            ("@.emapper.no_annotations.fasta", g.faa("T_").lines().skip(6).join("\n")),
            (
                "@.emapper.decorated.gff",
                g.lines(|call| format!("T_{0}\tx\tCDS\t1\t99\t9\t+\t.\tID=T_{0}", call.number)),
            ),
            ("@.emapper.annotations", eggnog(g, "T_")),
        ]
    };
    assert_layouts(from_proteins, false);
}

#[test]
fn anvio_as_summarized_or_exported() {
    let summary = |g: &Invented| {
        let header = "gene_callers_id\tcontig\tstart\tKOfam\tKOfam (ACCESSION)\tdna_sequence";
        let rows = g.lines(|call| {
            format!("{}\tc1\t{}\tx\t{}\t{}", call.number, call.start - 1, call.ko, call.bases)
        });
        vec![
            (
                "@-gene_calls.txt",
                format!("{header}\n{rows}9\tc1\t0\t\t\t{}\n", &g.dna[..GENE_BASES + 1]),
            ),
            ("@-contigs.fa", g.fna("c1_partial_0_20000")),
            ("@-Bacteria_71-hmm-sequences.txt", g.ffn("Ribosomal_L")),
            ("@-gene_coverages.txt", "gene_callers_id\tS1\n1\t3.5\n".to_owned()),
        ]
    };
    assert_layouts(summary, false);
    let functions = |g: &Invented| {
        let rows = g.lines(|call| {
            format!("{0}\tKOfam\t{1}\tx\t0\n{0}\tKEGG_BRITE\tko00001\tx\t0", call.number, call.ko)
        });
        ("functions.txt", format!("gene_callers_id\tsource\taccession\tfunction\te_value\n{rows}"))
    };
    assert_layouts(|g| vec![functions(g), ("amino-acid-sequences.fa", g.faa(""))], false);
    let calls = |g: &Invented| {
        let rows = g.lines(|call| format!("{}\tc1\t1\t{}", call.number, call.protein));
        (
            "gene_calls.txt",
            format!("gene_callers_id\tcontig\tcall_type\taa_sequence\n{rows}9\tc1\t2\t\n"),
        )
    };
    assert_layouts(|g| vec![functions(g), calls(g), ("contigs.fa", g.fna("c1"))], false);
    let gff =
        |g: &Invented| ("genes.gff", g.gff("c1", |call| format!("ID=project___{}", call.number)));
    assert_layouts(|g| vec![functions(g), gff(g), ("contigs.fa", g.fna("c1"))], true);
}

#[test]
fn dfast_and_img_with_stretches_of_the_genome_beside_it() {
    let files = |g: &Invented| {
        vec![
            ("genome.gff", g.gff("c1", tag) + &g.fna("c1")),
            (
                "protein.faa",
                g.lines(|call| format!(">T_{0}|LOCUS_{0}\n{1}", call.number, call.protein)),
            ),
            ("cds.fna", g.ffn("T_")),
            ("rna.fa", String::new()),
            ("rna.fna", format!(">r\n{}\n", &g.dna[7..90])),
            (
                "intergenic.fna",
                g.lines(|call| {
                    format!(">i{}\n{}", call.number, &g.dna[call.start - 31..call.start])
                }),
            ),
            ("kofam.txt", g.lines(|call| format!("T_{0}|LOCUS_{0}\t{1}", call.number, call.ko))),
        ]
    };
    assert_layouts(files, true);
}

#[test]
fn another_genome_is_never_taken_for_a_side_file() {
    let (a, b) = (Invented::new(1), Invented::new(2));
    for (name, content, words) in [
        ("b.fna", b.fna("c1"), "has no annotation"),
        ("a.fsa", b.fna("c1"), "has no annotation"),
        ("a_mutant.fna", format!(">c1\n{}\n", b.dna.repeat(100)), "has no annotation"),
        ("a2.gff", b.gff("c1", tag), "without the genome's DNA"),
        ("a_mutant.gff", b.gff("other", tag), "without the genome's DNA"),
    ] {
        let dir = Scratch::new();
        dir.write("g/a.fna", a.fna("c1"));
        dir.write("g/a.gff", a.gff("c1", tag));
        dir.write("g/a.ko.tsv", a.labels("T_"));
        dir.write(&format!("g/{name}"), content);
        dir.fails(&["index", "g", "-o", "x"], &[name, words]);
    }
}

#[test]
fn prodigal_with_its_own_format() {
    let files = |g: &Invented| {
        vec![
            ("@.fa", g.fna("c1")),
            ("@.gbk", "DEFINITION  seqnum=1;seqlen=1320\nFEATURES\n//\n".to_owned()),
            ("@.faa", g.faa("c1_")),
            ("@.ko.txt", g.labels("c1_")),
        ]
    };
    assert_layouts(files, false);
}

#[test]
fn labels_of_another_genome_with_the_same_ids_are_refused() {
    let dir = Scratch::new();
    let each = |line: &dyn Fn(usize) -> String| (10..30).map(line).join("\n");
    dir.write("g/bin.1.faa", each(&|gene| format!(">c1_{gene}\nMKVLEEW")));
    dir.write("g/bin.1.ko.tsv", each(&|gene| format!("c1_{gene}\tK001{gene}")));
    // Another annotator may differ on half of the genes.
    dir.write("g/other.tsv", each(&|gene| format!("c1_{gene}\tK00{}{gene}", 1 + gene % 2)));
    assert!(dir.ok(&["index", "g", "-o", "x"]).stderr.contains("30 KOs"));
    dir.write("g/bin.2.ko.tsv", each(&|gene| format!("c1_{gene}\tK003{gene}")));
    dir.fails(&["index", "g", "-o", "x"], &["bin.2.ko.tsv", "0 of 20 genes"]);
}

#[test]
fn labels_that_go_unused_are_named() {
    let (dir, a, b) = (Scratch::new(), Invented::new(1), Invented::new(2));
    dir.write("g/a.faa", a.faa("A_"));
    dir.write("g/a.ko.tsv", a.labels("A_"));
    dir.write("g/b.faa", b.faa("B_"));
    dir.write("g/sizes.tsv", "a\t1320\n");
    dir.write("g/all.tsv", b.labels("B_"));
    dir.write("g/kofam/b.txt", b.labels("B_"));
    let said = dir.ok(&["index", "g", "-o", "x"]).stderr;
    assert!(said.contains("of their name: g/all.tsv, g/kofam/b.txt;"), "{said}");
    let said = dir.ok(&["index", "g", "--ko-map", "g/all.tsv", "-o", "x"]).stderr;
    assert!(said.contains("of their name: g/kofam/b.txt;"), "{said}");
}
