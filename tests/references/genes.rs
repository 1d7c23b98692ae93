//! Genes in pieces, genes that cannot be read, and the names that genes go by.

use itertools::Itertools;
use musicc_core::genome::read_proteomes;

use super::invented::{Call, Invented, assert_reads, content, notes};
use crate::support::Scratch;

/// The genome with an intron in each gene, on either strand. `{}` in the attributes is the gene's
/// number, `{exon}` the exon's, and `{ko}` its KO.
fn spliced(genome: &Invented, is_forward: bool, [gene, transcript, cds]: [&str; 3]) -> String {
    let (mut gff, mut dna) = (String::new(), String::new());
    for Call { number, bases, ko, .. } in genome.calls() {
        let bases = format!("{}GTAAGTTTAG{}", &bases[..100], &bases[100..]);
        let complement = |base| b"TGCA"["ACGT".find(base).unwrap()] as char;
        let bases = if is_forward { bases } else { bases.chars().rev().map(complement).collect() };
        let (strand, first, second) =
            if is_forward { ('+', (1, 100), (111, 310)) } else { ('-', (211, 310), (1, 200)) };
        let lines = [
            ("gene", (1, 310), 0, gene),
            ("mRNA", (1, 310), 0, transcript),
            ("CDS", first, 0, cds),
            ("CDS", second, 2, cds),
        ];
        for (kind, (start, end), phase, attributes) in lines {
            let attributes = attributes
                .replace("{}", &number.to_string())
                .replace("{exon}", &phase.to_string())
                .replace("{ko}", &ko);
            gff += &format!(
                "c{number}\tx\t{kind}\t{start}\t{end}\t.\t{strand}\t{phase}\t{attributes}\n"
            );
        }
        dna += &format!(">c{number}\n{bases}\n");
    }
    gff + &dna
}

#[test]
fn exons_make_one_gene_that_goes_by_its_parents_names() {
    let genome = Invented::new(1);
    for (attributes, labels) in [
        (["ID=g{}", "ID=t{};Parent=g{};KO={ko}", "ID=t{}.CDS{exon};Parent=t{}"], None),
        (["ID=g{};KO={ko}", "ID=t{};Parent=g{}", "Parent=t{}"], None),
        (["ID=g{}", "ID=t{};Parent=g{}", "ID=t{}.cds;Parent=t{}"], Some("t")),
        (["ID=g{}", "ID=t{};Parent=g{}", "ID=c{}.{exon};Parent=t{}"], Some("g")),
        (["ID=g{}", "ID=t{}", "ID=c{}.{exon};Parent=g{}"], Some("g")),
    ] {
        for is_forward in [true, false] {
            let dir = Scratch::new();
            dir.write("f.gff3", spliced(&genome, is_forward, attributes));
            labels.iter().for_each(|prefix| dir.write("f.ko.tsv", genome.labels(prefix)));
            assert_reads(&dir.path(""), &[&genome]);
        }
    }
}

#[test]
fn whole_genes_of_one_transcript_stay_apart() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    let gff = genome.gff("c1", |call| format!("ID=c{};Parent=t;KO={}", call.number, call.ko));
    dir.write("f.gff", gff + "c1\tx\tmRNA\t1\t1320\t.\t+\t.\tID=t\n" + &genome.fna("c1"));
    assert_reads(&dir.path(""), &[&genome]);
}

#[test]
fn a_wrapped_locus_tag_is_one_word() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    dir.write(
        "g.gbk",
        genome.genbank(|call| format!("/locus_tag=\"NODE_1_len\ngth_9_{}\"", call.number)),
    );
    dir.write("g.ko.tsv", genome.labels("NODE_1_length_9_"));
    assert_eq!(
        assert_reads(&dir.path(""), &[&genome]).members[0].proteins[0].id,
        "NODE_1_length_9_1"
    );
}

#[test]
fn a_cell_of_several_lines_keeps_its_row_whole() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    dir.write("g.faa", genome.faa("T_"));
    for separator in ["\t", ","] {
        let rows =
            genome.lines(|call| format!("T_{}|\"x, \"\"y\"\"\nz\nw\"|{}", call.number, call.ko));
        dir.write("g.csv", format!("query|note|KO\n{rows}").replace('|', separator));
        assert_reads(&dir.path(""), &[&genome]);
    }
    dir.write("g.csv", "query,note,KO\nT_1,\"x,K00001\nT_2,y,K00002\n");
    dir.fails(&["index", ".", "-o", "x"], &["g.csv:2", "never closed"]);
}

#[test]
fn one_odd_gene_is_left_out_with_its_cause() {
    let genome = Invented::new(1);
    let gff =
        genome.gff("c1", |call| format!("ID=T_{};KO={}", call.number, call.ko)) + &genome.fna("c1");
    let genbank = genome.genbank(|call| format!("/note=\"KEGG:{}\"", call.ko));
    let qualified =
        |qualifier| genbank.replace("31..330", &format!("31..330\n{:21}{qualifier}", ""));
    for (name, text, cause) in [
        ("g.gff", gff.replace("ID=T_1", "ID=T_1;transl_table=3"), "g.gff:2: genetic code"),
        ("g.gff", gff.replace("\t330\t.\t+", "\t330\t.\t?"), "g.gff:2: the strand"),
        ("g.gff", gff.replace("\t31\t330", "\t330\t31"), "not a span"),
        ("g.gff", gff.replace("\t31\t330", "\t31\t3300"), "past the 1320 bases"),
        ("g.gff", gff.replace("c1\tx\tCDS\t31\t", "c2\tx\tCDS\t31\t"), "not in the FASTA"),
        ("g.gbk", qualified("/transl_table=3"), "genetic code"),
        ("g.gbk", qualified("/codon_start=4"), "codon_start"),
        ("g.gbk", genbank.replace("31..330", "join(31..90,complement(91..330))"), "one strand"),
        ("g.gbk", genbank.replace("31..330", "join(31..90,X01234.1:1..60)"), "not a span"),
    ] {
        let dir = Scratch::new();
        dir.write(name, text);
        let read = read_proteomes(&[dir.path("")], &[]).unwrap();
        assert_eq!(content(&read.members[0]), genome.expected()[1..], "{cause}");
        assert!(notes(&read).contains(cause), "{}", notes(&read));
    }
    let dir = Scratch::new();
    dir.write("g.gff", gff.replace("ID=", "transl_table=3;ID="));
    dir.fails(&["index", "g.gff", "-o", "x"], &["g.gff:2", "4 of 4 genes", "--genetic-code"]);
    assert!(
        dir.ok(&["index", "g.gff", "--genetic-code", "11", "-o", "x"])
            .stderr
            .contains("4 proteins")
    );
}

#[test]
fn a_strain_is_no_ko_unless_the_user_says_so() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    dir.write("g.faa", genome.faa("T_").replace("a protein", "a protein [Genus species K12345]"));
    dir.fails(&["index", "g.faa", "-o", "x"], &["no gene has a KO", "K12345", "--ko-map"]);
    dir.write("g.ko.tsv", genome.labels("T_"));
    assert!(notes(&assert_reads(&dir.path("g.faa"), &[&genome])).contains("K12345"));
    dir.write("h.faa", ">a ko:K00001 K00002\nMKVLEEW\n>b K00003 [Genus K12345]\nMPPQRST\n");
    for (choice, headers) in [
        ("all", ">a ko:K00001 ko:K00002 >b ko:K00003 ko:K12345"),
        ("marked", ">a ko:K00001 ko:K00002 >b"),
    ] {
        dir.ok(&["index", "h.faa", "--header-kos", choice, "-o", "x", "--write-proteins", "p"]);
        assert_eq!(dir.read("p").lines().step_by(2).join(" "), headers);
    }
}

#[test]
fn exons_may_share_only_their_locus_tag() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    let gff = genome.lines(|call| {
        let exons = [(call.start, call.start + 99, 0), (call.start + 100, call.end, 2)];
        let line = |(start, end, phase)| {
            format!(
                "c1\tx\tCDS\t{start}\t{end}\t.\t+\t{phase}\tID=e{start};locus_tag=T_{}",
                call.number
            )
        };
        exons.map(line).join("\n")
    });
    dir.write("g.gff", gff + &genome.fna("c1"));
    dir.write("g.ko.tsv", genome.labels("T_"));
    assert_reads(&dir.path(""), &[&genome]);
}

#[test]
fn any_locus_line_will_do() {
    let (dir, genome) = (Scratch::new(), Invented::new(1));
    let genbank = genome.genbank(|call| format!("/note=\"KEGG:{}\"", call.ko));
    let rest = genbank.split_once('\n').unwrap().1;
    for locus in [
        "",
        "       NODE_1_length_1320_cov_9.51320 bp   DNA linear       01-JAN-2020",
        "       c1 1320 bp DNA linear 2020-01-01",
        "       c1 1320 bp DNA circular BCT 01-Okt-2020",
    ] {
        dir.write("g.gbk", format!("LOCUS{locus}\n{rest}"));
        assert_reads(&dir.path(""), &[&genome]);
    }
}
