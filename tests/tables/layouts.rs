//! Tables as tools lay them out give the right numbers.

use musicc_core::table::{Reading::*, Sheet};

use super::{assert_mentions, read, read_as, shown};
use crate::support::Scratch;

const CLEAN: &str = "a b / K00001 10 20 / K00002 3 0";

#[test]
fn columns_that_are_no_samples_are_left_out() {
    for text in [
        "gene,a,b,KO,symbol2,about,tax,realm\nx,10,20,K00001,adh,enzyme,562,Bacteria\ny,3,0,K00002,akr,enzyme,1280,Bacteria",
        "KO,a,b,Mean,pvalue\nK00001,10,20,15,0.1\nK00002,3,0,1.5,0.2",
        "KO,a,b,Mean a,Fold change\nK00001,10,20,15,2\nK00002,3,0,1.5,0",
        "KO,a,b,Mean,SD\nK00001,10,20,15,7\nK00002,3,0,1.5,2",
        "KO,logCPM,LR,stat,PValue,a,b\nK00001,9,4,-2,0.1,10,20\nK00002,7,1,1,0.2,3,0",
        "KO,motif_count,a,b\nK00001,1,10,20\nK00002,0,3,0",
        ",Unnamed: 0,KO,a,b\n0,4,K00001,10,20\n1,9,K00002,3,0",
        ",X.1,X,KO,a,b\n1,2,4,K00001,10,20\n2,3,9,K00002,3,0",
        "#NAME,a,b\n#CLASS,ill,well\nK00001,10,20\nK00002,3,0",
        "KO,a,b\ngroup,ill,ill\nK00001,10,20\nK00002,3,0",
        "class,ill,ill\nsubject,a,b\nK00001,10,20\nK00002,3,0",
        ",tpm,tpm\nsample,a,b\nKO,,\nK00001,10,20\nK00002,3,0",
        "sample,a,b\ngroup,ill,ill\nKO,,\nK00001,10,20\nK00002,3,0",
        "KO,a,b,a %,b %\nK00001,10,20,76.9,100\nK00002,3,0,23.1,0",
        "KO,a,a-var,b,b-var\nK00001,10,1,20,2\nK00002,3,4,0,0",
        "KO,TPM a,TPM b,Raw read count a,Raw read count b\nK00001,10,20,1,2\nK00002,3,0,4,0",
        "gene,sample,KO,a,b\nx,a,K00001,10,20\ny,a,K00002,3,0",
    ] {
        assert_eq!(shown(read(text)), CLEAN, "{text}");
    }
}

#[test]
fn a_length_may_be_followed_by_its_unit() {
    for name in ["Gene length (nt)", "ORF_len_bp", "size (bases)", "length_bp"] {
        let loaded = read(format!("gene,{name},a,b\nx,300,1,2\ny,900,3,4")).unwrap();
        assert_eq!(loaded.lengths, Some(ndarray::array![[300.0], [900.0]]), "{name}");
    }
}

#[test]
fn a_column_that_is_unlike_the_samples_is_named() {
    let notes = |first: fn(usize) -> usize| {
        let rows = (1..200).map(|n| format!("\nK{n:05},{},{n},{}", first(n), 2 * n + n % 9));
        read(format!("KO,copies,a,b{}", rows.collect::<String>())).unwrap().notes
    };
    assert!(notes(|n| 1 + n % 4)[0].text.ends_with("may describe the rows: copies"));
    assert_eq!(notes(|n| n / 50 + n % 2), []);
}

#[test]
fn long_tables_are_pivoted_or_refused() {
    for text in [
        "sample,ko,tpm\na,K00001,10\na,K00002,3\nb,K00001,20",
        "sample,ko,tpm\na,K00001,10\na,K00002,3\nb,K00001,20\nTotal,,33",
        "ko,reads,Run ID\nK00001,10,a\nK00001,20,b\nK00002,3,a\nK00002,0,b",
        "KO,variable,value\nK00001,a,10\nK00002,a,3\nK00001,b,20\nK00002,b,0",
        "lake,season,KO,n\na,dry,K00001,10\na,dry,K00002,3\nb,dry,K00001,20\nb,dry,K00002,0",
        "OTU,Sample,Abundance,depth\nK00001,a,10,5\nK00001,b,20,70\nK00002,a,3,5\nK00002,b,0,70",
        "sample,age,KO,count\na,31,K00001,10\na,31,K00002,3\nb,45,K00001,20",
        "sample,gene,KO,tpm\na,x,K00001,4\na,y,K00001,6\na,z,K00002,3\nb,w,K00001,20",
        "sample,pathway,KO,tpm\na,p,K00001,10\na,q,K00001,10\na,q,K00002,3\nb,p,K00001,20",
        "sample,function,taxon,taxon_abun,taxon_function_abun\na,K00001,t,2,4\na,K00001,u,3,6\na,K00002,u,3,3\nb,K00001,t,10,20",
    ] {
        assert_eq!(shown(read(text)), CLEAN, "{text}");
    }
    assert_eq!(shown(read("sample,taxon,n\n1,x,5\n1,y,6\n2,x,7")), "1 2 / x 5 7 / y 6 0");
    assert_mentions(
        &shown(read("sample,KO,n\nGut,K00001,1\ngut,K00002,2\ngut,K00003,4")),
        &["one sample"],
    );
    assert_eq!(shown(read("KO,sample,n\nK00001,1,5\nK00001,2,6")), "1 2 / K00001 5 6");
    let wide = "KO,sample,blank\nK00001,5,6\nK00002,5,7";
    assert_eq!(shown(read(wide)), "sample blank / K00001 5 6 / K00002 5 7");
    let twice = "sample,KO,n\na,K00001,1\na,K00001,2\nb,K00001,4";
    assert_mentions(&shown(read(twice)), &["long table", "K00001", "sample a"]);
    assert_eq!(shown(read_as(twice, &[RepeatsSummed])), "a b / K00001 3 4");
    let unclear = "sample,KO,raw,scaled\na,K00001,1,2\na,K00002,3,4";
    assert_mentions(&shown(read(unclear)), &["long table", "raw, scaled"]);
}

#[test]
fn a_ko_is_found_wherever_it_stands() {
    for text in [
        "id,a,b\nalcohol dehydrogenase (K00001),10,20\nreductase [K00002],3,0",
        "gene,a,b,Orthology\nx,10,20,K00001(adh)\ny,3,0,K00002[akr]\nz,5,5,--",
        "id,a,b\nK00001_adh,10,20\nKO_K00002,3,0",
        "id,a,b\nx_K00001,4,20\ny_K00001,6,0\nz_K00002,3,0",
        "id,a,b\nVibrio|K00001,7,5\nDelftia|K00001,3,15\nVibrio|K00002,3,0\nVibrio|Unassigned,9,9",
        "id,a,b\nEnergy,13,20\nEnergy|K00001,10,20\nEnergy|K00002,3,0",
        "id,a,b\nK00001: like K00009,10,20\nK00002,3,0",
    ] {
        assert_eq!(shown(read(text)), CLEAN, "{text}");
    }
    let subsystems: String = (0..30).map(|row| format!("\nsystem{row},1")).collect();
    let loaded = read(format!("id,a\nCOG0001_COG0002,1\nwith_COG0003,1{subsystems}")).unwrap();
    assert_eq!(loaded.table.features()[..2], ["COG0001_COG0002", "with_COG0003"]);
    let strain = "id,a\nK96243_0001,1\nK96243_0002,2";
    assert_eq!(shown(read(strain)), "a / K96243_0001 1 / K96243_0002 2");
    assert_eq!(
        shown(read_as("id,a\nx_K00001,1\ny_K00002,2", &[LiteralIds])),
        "a / x_K00001 1 / y_K00002 2"
    );
}

#[test]
fn biom_rows_are_named_by_their_metadata() {
    let json = r#"{"shape":[3,2],"matrix_type":"dense","data":[[10,20],[3,0],[10,20]],
        "columns":[{"id":"a"},{"id":"b"}],"rows":[{"id":1,"metadata":{"path":["Root","K00001 adh"]}},
        {"id":2,"metadata":{"path":["Root","K00002"]}},{"id":3,"metadata":{"path":["Else","K00001 adh"]}}]}"#;
    assert_eq!(shown(read(json)), CLEAN);
    let within =
        json.replace("K00001 adh", "adh [K00001]").replace(r#""K00002""#, r#"{"ko":"K00002"}"#);
    assert_eq!(shown(read(within)), CLEAN);
    let strain = json.replace("K00001 adh", "B. pseudomallei K96243").replace("K00002", "E. coli");
    assert_eq!(read(strain).unwrap().table.features(), ["1", "2", "3"]);
    let hdf5 = std::fs::read(crate::support::fixture("tables/genes.biom")).unwrap();
    assert_eq!(shown(read(hdf5)), CLEAN);
}

#[test]
fn a_row_counts_whole_for_each_of_its_kos() {
    for list in [
        "\"ko:K00001,ko:K00002\"",
        "K00002+K00001",
        "K00001|K00002",
        "K00001 K00002",
        "K00001 and K00002",
        "K00001: adh; ko:K00002: akr",
    ] {
        assert_eq!(shown(read(format!("KO,a,b\nK00001,7,20\n{list},3,0"))), CLEAN, "{list}");
    }
    assert_eq!(
        shown(read("KO,a\n\"K00003,K00001,K00002\",5\nK00004,1")),
        "a / K00001 5 / K00004 1 / K00002 5 / K00003 5"
    );
    assert_eq!(shown(read("pathway,KOs,a\np,K00001 K00002,5")), "a / p 5");
}

#[test]
fn a_listing_counts_once_but_equal_genes_are_summed() {
    let listed = "pathway,KO,a,b\np,K00001,10,20\nq,K00001,10,20\nq,K00002,3,0";
    for text in [
        listed,
        "id,a,b\np|K00001,10,20\nq|K00001,10,20\nq|K00002,3,0",
        "gene,KO,a,b\nx,K00001,5,10\ny,K00001,5,10\nz,K00002,3,0",
        "gene,pathway,KO,a,b\nx,p,K00001,4,20\nx,q,K00001,4,20\ny,p,K00001,6,0\nz,q,K00002,3,0",
        "KO,a,b\nK00001,5,10\nK00001,5,10\nK00002,1,0\nK00002,2,0",
    ] {
        assert_eq!(shown(read(text)), CLEAN, "{text}");
    }
    let levels = "Level 1,Level 2,Function,a\nP,p,urease,5\nP,p,enolase,2\nP,q,urease,5";
    assert_eq!(shown(read(levels)), "a / urease 5 / enolase 2");
    assert_eq!(shown(read_as(listed, &[RepeatsSummed])), "a b / K00001 20 40 / K00002 3 0");
}

#[test]
fn unassigned_rows_stay_out_and_are_named() {
    let text = "KO,a,b\n-1,9,9\nK00001,10,20\nOthers,9,9\nK00002,3,0";
    assert_eq!(shown(read(text)), CLEAN);
    assert_mentions(&itertools::join(read(text).unwrap().notes, ""), &["-1, Others"]);
    assert_eq!(read_as(text, &[AllRows]).unwrap().table.features().len(), 4);
    assert_eq!(shown(read("KO,a,b\nK00001,10,20\nK00002,3,0\nNot in KEGG,9,9")), CLEAN);
    assert_eq!(shown(read("Row Labels,a,b\nK00001,10,20\nK00002,3,0\n(blank),9,9")), CLEAN);
    assert_eq!(shown(read("id,a\nNO reductase,1\nurease,2")), "a / NO reductase 1 / urease 2");
}

#[test]
fn a_row_that_starts_with_a_hash_is_kept_or_named() {
    let loaded = read("id,a\nx,1\n#7,2\n#y,3\n# done\n").unwrap();
    assert_eq!(loaded.table.features(), ["x", "#7"]);
    assert_eq!(itertools::join(loaded.notes, ""), "left out lines that start with #: 4");
    let scratch = Scratch::new();
    scratch.write("s.tsv", "sample\treads\n#1\ta.fq\n#old\tb.fq\nx\tc.fq\n");
    let sheet = Sheet::read(&scratch.path("s.tsv")).unwrap();
    assert_eq!((&*sheet.rows[1].cells[0], sheet.rows.len(), sheet.notes.len()), ("#1", 3, 1));
}

#[test]
fn the_gaps_of_a_join_are_zeros() {
    let joined = "KO,a,b\nK00001,10,20\nK00002,3,";
    assert_eq!(shown(read(joined)), CLEAN);
    assert_eq!(shown(read_as(joined, &[EmptyMissing])), "a b / K00001 10 20 / K00002 3 NaN");
    assert_eq!(shown(read("KO,a,b\nK00001,0,20\nK00002,3,")), "a b / K00001 0 20 / K00002 3 NaN");
    assert_eq!(shown(read("KO,a,b\nK00001,1,\nK00002,3,")), "a b / K00001 1 NaN / K00002 3 NaN");
    let from_r: String =
        (0..40).map(|row| format!("g{row},5,{}\n", ["NA", "2"][row % 2])).collect();
    assert_eq!(read(format!("id,a,b\n{from_r}")).unwrap().table.values().sum(), 240.0);
}

#[test]
fn points_that_may_stand_between_thousands_are_refused() {
    let text = "KO\ta\tb\nK00001\t2.045\t930\nK00002\t14\t31.200";
    assert_mentions(&shown(read(text)), &["kos.txt:2:", "2.045", "thousands"]);
    assert_eq!(shown(read_as(text, &[DecimalComma])), "a b / K00001 2045 930 / K00002 14 31200");
    assert_eq!(shown(read_as(text, &[DecimalPoint])), "a b / K00001 2.045 930 / K00002 14 31.2");
    assert_eq!(shown(read("KO\ta\nK00001\t2.045\nK00002\t0")), "a / K00001 2.045 / K00002 0");
}

/// A table with a row for each of 30 KOs in each of the samples 0 to 3, as `line` writes it.
fn long(header: &str, line: impl Fn(String, u32, u32) -> String) -> String {
    let cells = (0..4).flat_map(|sample| (1..=30).map(move |ko| (ko, sample)));
    cells.fold(header.to_owned(), |text, (ko, sample)| {
        format!("{text}\n{}", line(format!("K{ko:05}"), sample, 100 * ko + sample))
    })
}

#[test]
fn long_tables_are_not_pooled_whatever_names_their_samples() {
    for text in [
        long("KO,day,tpm", |ko, s, v| format!("{ko},{s},{v}")),
        long("KO,lake,abundance,depth", |ko, s, v| format!("{ko},L{s},{v},{}", 5 + s)),
        long("lake,pH,KO,n", |ko, s, v| format!("L{s},{},{ko},{v}", 6 + s / 2)),
        long("pathway,KO,lake,n", |ko, s, v| format!("p,{ko},L{s},{v}\nq,{ko},L{s},{v}")),
        long("KO,lake,phylum,n", |ko, s, v| format!("{ko},L{s},A,1\n{ko},L{s},B,{}", v - 1)),
        long("mouse,gene,KO,n", |ko, s, v| format!("M{s},g{v},{ko},{v}")),
    ] {
        let table = read(&text).unwrap().table;
        assert_eq!(table.values().dim(), (30, 4), "{text}");
        assert_eq!(table.values().row(1).to_vec(), [200.0, 201.0, 202.0, 203.0], "{text}");
    }
    for replicate in ["r", ""] {
        let text =
            long("diet,rep,KO,n", |ko, s, v| format!("d{},{replicate}{},{ko},{v}", s / 2, s % 2));
        assert_mentions(&shown(read(&text)), &["long table", "diet, rep"]);
    }
    let contigs: String =
        (0..600).map(|gene| format!("\nK{:05},c{},{gene}", 1 + gene % 300, gene / 3)).collect();
    let contigs = format!("KO,scaffold,a{contigs}");
    assert_mentions(&shown(read(&contigs)), &["one sample"]);
    assert_eq!(read_as(contigs, &[SamplesInColumns]).unwrap().table.samples(), ["a"]);
    // Genes with small counts repeat their KOs too.
    let genes = long("KO,a,b", |ko, s, v| format!("{ko},{},{}", s / 2, v % 3));
    assert_eq!(read(genes).unwrap().table.samples(), ["a", "b"]);
}

#[test]
fn fillers_in_a_column_of_kos_are_no_features() {
    for (name, filler) in [("KO", "0"), ("KO", "FALSE"), ("hit", "putative protein")] {
        let unlabelled: String = (0..6).map(|gene| format!("\nu{gene},{filler},7,7")).collect();
        let text = format!("gene,{name},a,b\nx,K00001*,10,20\ny,K00002,3,0{unlabelled}");
        assert_eq!(shown(read(text)), CLEAN, "{filler}");
    }
    assert_eq!(shown(read("KO,a,b\nK00001,10,20\nK00002,3,0\n0,9,9\nK00002,0,0\nNULL,9,9")), CLEAN);
}

#[test]
fn what_only_resembles_a_layout_is_read_as_it_stands() {
    for (text, expected) in [
        ("id,Start,End\nx,5,2\ny,1,4", "Start End / x 5 2 / y 1 4"),
        ("id,NT,SD,X\nx,5,2,1", "NT SD X / x 5 2 1"),
        ("id,a_count,b_count,c\nx,5,2,1", "a_count b_count c / x 5 2 1"),
        ("OTU_ID,101\nx,5\ny,1", "101 / x 5 / y 1"),
        ("taxon,site,a,b\nx,gut,1,2\ny,gut,1,3\nz,skin,4,5", "a b / x 1 2 / y 1 3 / z 4 5"),
        ("KO,a,b\nK00001,1,1\nK00001,1,1\nK00002,0,1", "a b / K00001 2 2 / K00002 0 1"),
    ] {
        assert_eq!(shown(read(text)), expected);
    }
    let stray = read("KO,a,b\nAge,31,45\nK00001,1,2\nK00002,3,4").unwrap();
    assert_mentions(&itertools::join(stray.notes, ""), &["no KOs or COGs", "Age"]);
    assert_mentions(&shown(read("gene_1,900,7,0\ngene_2,300,4,0")), &["add a header"]);
}

#[test]
fn a_header_of_markers_is_turned_wherever_they_stand_in_its_names() {
    let kos = musicc_core::markers::universal();
    let names = itertools::join(kos.iter().map(|ko| format!("{ko}..enzyme")), ",");
    let table = read(format!("id,{names}\na{0}\nb{0}", ",4".repeat(kos.len()))).unwrap().table;
    assert_eq!(
        (table.samples(), &table.features()[0]),
        (&["a".into(), "b".into()][..], &kos[0].to_string())
    );
}
