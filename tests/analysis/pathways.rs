use super::{printed, words};
use crate::support::Scratch;

const SUM: &str = "pathways t.tsv --sets sets";

fn table() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .write("t.tsv", "ko\ta\tb\nK00001\t1\t10\nK00002\t2\t20\nK00003\t4\t40\nK00004\t8\t80\n");
    scratch
}

#[test]
fn every_layout_gives_the_same_sums() {
    let scratch = table();
    for sets in [
        "ko:K00001\tpath:ko00010\nko:K00001\tpath:map00010\nko:K00002\tpath:ko00010\nko:K00002\tpath:ko00020\nko:K00003\tpath:ko00020\n",
        "path:ko00010\tko:K00001\npath:ko00010\tko:K00002\npath:ko00020\tko:K00002\npath:ko00020\tko:K00003\n",
        "ko00010\tFirst, named\tK00001\tK00002\nko00020\tna\tK00002\tK00003\tK00003\tK09999\n",
        "ko00010\tK00001\tK00002\nko00020\tK00002\tK00003\tK09996\tK09997\tK09998\tK09999\n",
        "ko_id,pathway_id,name\nK00001,ko00010,One\nk00002,ko00010,One\nK00002,ko00020,Two\nK00003,ko00020,Two\n",
        "K00001\tko00010\nK00002\tko00010,ko00020\nK00003\tko00020\nK00004\t-\n",
        "pathway\tkos\nko00010\tK00001,K00002\nko00020\tK00002 K00003\n",
    ] {
        scratch.write("sets", sets);
        assert_eq!(
            scratch.ok(&words(SUM)).stdout,
            "pathway\ta\tb\nko00010\t3\t30\nko00020\t6\t60\n",
            "{sets}"
        );
        assert_eq!(printed(&scratch, &format!("{SUM} --split")).numbers("a"), [2.0, 5.0], "{sets}");
    }
}

#[test]
fn members_need_not_be_kos() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "gene\ta\nfliC\t1\nmotA\t2\nrpoB\t4\n");
    for sets in [
        "gene\tset\nfliC\tmotility\nmotA\tmotility\nrpoB\tRNA\nflgB\tmotility\n",
        "motility\tSwimming\tflgB\tfliC\tmotA\nRNA\tTranscription\trpoB\n",
        "motility\tflgB\tfliC\tmotA\nRNA\trpoB\n",
    ] {
        scratch.write("sets", sets);
        assert_eq!(
            printed(&scratch, &format!("{SUM} --details d.tsv")).numbers("a"),
            [4.0, 3.0],
            "{sets}"
        );
        assert_eq!(scratch.tsv("d.tsv").numbers("size"), [1.0, 3.0], "{sets}");
    }
    scratch.write("sets", "ko00010\tK00001\n");
    scratch.fails(&words(SUM), &["sets", "fliC"]);
}

#[test]
fn sparse_sets_are_left_out_and_the_rest_described() {
    let scratch = table();
    scratch.write(
        "sets",
        "map00010\tK00001\tK00003\tK09999\nhost\tK00004\tK09996\tK09997\tK09998\tK09999\n",
    );
    scratch.write("names", "ko00010\tGlycolysis\nko:K00003\thom\n");
    let kept = printed(&scratch, &format!("{SUM} --names names --details d.tsv"));
    assert_eq!(kept.texts("pathway"), ["map00010"]);
    let details = scratch.tsv("d.tsv");
    assert_eq!(details.rows[0][1..4], ["Glycolysis", "3", "2"]);
    assert_eq!(details.texts("drivers")[0], "K00003 hom (80%); K00001 alcohol dehydrogenase (20%)");
    assert_eq!(details.texts("status"), ["kept", "dropped"]);
    assert_eq!(details.texts("reason"), ["", "few members are present"]);
    assert_eq!(printed(&scratch, &format!("{SUM} --min-coverage 0")).number("host", "b"), 80.0);
    scratch.fails(&words(&format!("{SUM} --details sets")), &["overwrite"]);
    scratch.exits(2, &words(&format!("{SUM} --details x -o ./x")));
}

#[test]
fn a_gap_makes_a_sum_missing_unless_the_whole_row_is() {
    let scratch = Scratch::new();
    scratch.write("t.tsv", "ko\ta\tb\nK00001\t1\tNA\nK00002\t2\t20\nK00003\tNA\tNA\n");
    scratch.write("sets", "x\tK00001\tK00002\ny\tK00002\tK00003\n");
    assert_eq!(scratch.ok(&words(SUM)).stdout, "pathway\ta\tb\nx\t3\tNA\ny\t2\t20\n");
}

/// The rows that the table's sums have in sample `a`, such as `x=3 y=6`.
#[track_caller]
fn sums(scratch: &Scratch, sets: &str, options: &str) -> String {
    scratch.write("sets", sets);
    let rows = printed(scratch, &format!("{SUM} {options}")).rows;
    rows.iter().map(|row| format!("{}={}", row[0], row[1])).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_header_says_which_column_has_the_sets() {
    let scratch = table();
    for sets in [
        "name\tpathway\tko\nOne\tp\tK00001\nOne\tp\tK00002\nTwo\tq\tK00003\n",
        "KO,Pathway,Pathway ID\nK00001,One,p\nK00002,One,p\nK00003,Two,q\n",
        "\"\",\"ko\",\"set\",\"description\"\n1,K00001,p,One\n2,K00002,p,One\n3,K00003,q,Two\n",
        "ko\tgene_name\tgroup\ttitle\nK00001\tadh\tp\tOne\nK00002\takr\tp\tOne\nK00003\thom\tq\tTwo\n",
        "description\tid\tkos\nOne\tp\tK00001,K00002\nTwo\tq\tK00003\n",
    ] {
        assert_eq!(sums(&scratch, sets, "--details d.tsv"), "p=3 q=4", "{sets}");
        assert_eq!(scratch.tsv("d.tsv").texts("name"), ["One", "Two"], "{sets}");
    }
}

#[test]
fn a_hierarchy_is_read_at_any_level() {
    let scratch = table();
    let rows = [
        ["T", "M", "x", "K00001"],
        ["T", "M", "x", "K00002"],
        ["T", "M", "y", "K00003"],
        ["T", "N", "z", "K00004"],
    ];
    let columns = |header: &str, order: [usize; 4]| {
        header.to_owned() + &rows.map(|row| order.map(|at| row[at]).join("\t") + "\n").concat()
    };
    let node = |name: &str, children: &[String]| {
        format!(r#"{{"name":"{name}","children":[{}]}}"#, children.join(","))
    };
    let leaf = |name, kos: &[&str]| {
        node(name, &kos.iter().map(|ko| format!(r#"{{"name":"{ko}  a; b"}}"#)).collect::<Vec<_>>())
    };
    let middle = [
        node("M", &[leaf("x", &["K00001", "K00002"]), leaf("y", &["K00003"])]),
        node("N", &[leaf("z", &["K00004"])]),
    ];
    for sets in [
        columns("KO\tlevel1\tlevel2\tlevel3\n", [3, 0, 1, 2]),
        columns("L3\tL1\tKO\tL2\n", [2, 0, 3, 1]),
        columns("category\tsubcategory\tprocess\tko\n", [0, 1, 2, 3]),
        columns("", [3, 0, 1, 2]),
        columns("", [3, 2, 1, 0]),
        "+D\tKO\n!\nA<b>T</b>\nB\nB  M\nC    x\nD      K00001  a, b; c\nD      K00002  d\nC    y\nD      b0002 thrA\tK00003 hom\nB  N\nC    z\nD      K00004\n!\n#end\n".to_owned(),
        node("root", &[node("T", &middle)]),
    ] {
        assert_eq!(sums(&scratch, &sets, ""), "x=3 y=4 z=8", "{sets}");
        assert!(scratch.ok(&words(SUM)).stderr.contains("--level"));
        assert_eq!(sums(&scratch, &sets, "--level 3"), "x=3 y=4 z=8", "{sets}");
        assert_eq!(sums(&scratch, &sets, "--level 2"), "M=7 N=8", "{sets}");
        assert_eq!(sums(&scratch, &sets, "--level 1"), "T=15", "{sets}");
        scratch.fails(&words(&format!("{SUM} --level 4")), &["sets", "no level"]);
    }
    let named = columns("top\tmiddle\tleaf\tko\n", [0, 1, 2, 3]);
    assert_eq!(sums(&scratch, &named, "--level Middle"), "M=7 N=8");
}

#[test]
fn brite_headings_give_ids_and_stay_apart() {
    let tree = "!\nA09100 Top\nB  00010 First [PATH:ko00010]\nC    K00001  a\nB  Others\nC    K00002  b\nAEnd\nB  Others\nC    K00003  c\n";
    let scratch = table();
    let found = sums(&scratch, tree, "--details d.tsv");
    assert_eq!(found, "09100 Top; Others=2 End; Others=4 ko00010=1");
    assert_eq!(scratch.tsv("d.tsv").texts("name")[2], "First");
}

#[test]
fn a_definition_is_the_set_of_all_its_kos() {
    let scratch = table();
    let lines = [
        ("M90001", "(K00001,K00002) K00003"),
        ("M90002", "-- -K00001+K00004"),
        ("M90003", "(M90001,M90002) K00002"),
        ("M90004", "M90002"),
    ];
    for line in ["ID\tDEF\n", "ID:DEF\n", "ENTRY       ID  Module\nDEFINITION  DEF\n///\n"] {
        let sets = lines
            .map(|(id, text)| line.replacen("ID", id, 1).replace("DEF\n", &format!("{text}\n")));
        assert_eq!(sums(&scratch, &sets.concat(), ""), "M90001=7 M90002=9 M90003=15 M90004=9");
    }
    scratch.write("sets", "good\tK00001\nbad\tsee K00002\n");
    let said = scratch.ok(&words(SUM)).stderr;
    assert!(said.contains("1 of 2 sets") && said.contains("is in the table: bad"), "{said}");
}

#[test]
fn strata_add_up_to_their_set() {
    let scratch = Scratch::new();
    scratch.write(
        "t.tsv",
        "ko\ta\nK00001\t4\nK00001|g__A\t3\nK00001|g__B\t1\nK00002\t4\nK00002|g__A\t2\nK00003\t8\n",
    );
    let sets = "x\tK00001\ny\tK00001\tK00002\tK00003\n";
    let expected = "x=4 x|g__A=3 x|g__B=1 y=16 y|g__A=5 y|g__B=1 y|unclassified=10";
    assert_eq!(sums(&scratch, sets, ""), expected);
    assert!(sums(&scratch, sets, "--split").starts_with("x=2 x|g__A=1.5 x|g__B=0.5 y=14"));
}

#[test]
fn a_set_is_judged_by_its_microbial_members() {
    let kos = |is_microbial: bool| {
        let all = (1..).map(|number| format!("K{number:05}"));
        all.filter(|ko| musicc_core::markers::is_prokaryotic(ko) == is_microbial)
            .take(20)
            .collect::<Vec<_>>()
    };
    let (microbial, host) = (kos(true), kos(false));
    let set = |id: &str, own: &[String], of_host: usize| {
        format!("{id}\t{}\t{}\n", own.join("\t"), host[..of_host].join("\t"))
    };
    // The first has 4 of its 14 members in the table, and the second 2 of 15.
    let sets = set("kidney", &microbial[..4], 10) + &set("bile", &microbial[2..10], 7);
    let scratch = Scratch::new();
    let found = |host_level: f64| {
        let rows = microbial[..4].iter().map(|ko| format!("{ko}\t100\n"));
        let rows = rows.chain(host[7..10].iter().map(|ko| format!("{ko}\t{host_level}\n")));
        scratch.write("t.tsv", format!("ko\ta\n{}", rows.collect::<String>()));
        sums(&scratch, &sets, "--details d.tsv")
    };
    assert_eq!(found(100.0), "bile=200 kidney=700");
    assert_eq!(found(0.125), "bile=200");
    assert_eq!(scratch.tsv("d.tsv").texts("reason"), ["", "few members occur in microbes"]);
    assert_eq!(sums(&scratch, &sets, "--min-coverage 0"), "bile=200 kidney=400.375");
}

#[test]
fn names_are_found_in_any_column() {
    let scratch = table();
    for names in ["Glycolysis\tmap00010\n", "class,id,name\nSugars,ko00010,Glycolysis\n"] {
        scratch.write("names", names);
        sums(&scratch, "ko00010\tK00001\nM00175\tK00002\n", "--names names --details d.tsv");
        let expected = ["Nitrogen fixation, nitrogen => ammonia", "Glycolysis"];
        assert_eq!(scratch.tsv("d.tsv").texts("name"), expected);
    }
}

#[test]
fn an_upper_set_is_kept_if_its_kept_sets_hold_half_its_sum() {
    let host = (1..).map(|number| format!("K{number:05}"));
    let host = host.filter(|ko| !musicc_core::markers::is_prokaryotic(ko)).skip(4).take(20);
    let host: Vec<_> = host.collect();
    let (mut columns, mut keg) = (String::new(), "!\n".to_owned());
    for (top, own, shared) in [("Signals", "K00004", "K00003"), ("Diseases", "K00001", "K00002")] {
        columns += &format!("{own}\t{top}\t{top} of microbes\n");
        keg += &format!("A{top}\nB  Microbes\nC    {own}\nB  Hosts\n");
        for ko in host.iter().map(String::as_str).chain([shared]) {
            columns += &format!("{ko}\t{top}\t{top} of hosts\n");
            keg += &format!("C    {ko}\n");
        }
    }
    for sets in [columns, keg] {
        assert_eq!(sums(&table(), &sets, "--level 1"), "Signals=12", "{sets}");
    }
}

#[test]
fn descriptions_are_no_level_even_if_some_repeat() {
    let scratch = table();
    let sets: String =
        (1..=16).map(|n| format!("K{n:05}\tp{}\tenzyme {}\n", n % 2, n.min(14))).collect();
    assert_eq!(sums(&scratch, &sets, "--min-coverage 0"), "p0=10 p1=5");
    assert_eq!(sums(&scratch, &sets, "--level 2"), "enzyme 1=1 enzyme 2=2 enzyme 3=4 enzyme 4=8");
}

#[test]
fn an_empty_cell_loses_no_member_unsaid() {
    let scratch = table();
    assert_eq!(
        sums(&scratch, "set\tko\nx\tK00001\n\tK00002\ny\tK00003\n\tK00004\n", ""),
        "x=3 y=12"
    );
    let merged = "level1\tlevel2\tko\nT\tx\tK00001\n\t\tK00002\n\ty\tK00003\nU\t\tK00004\n";
    assert_eq!(sums(&scratch, merged, ""), "U=8 x=3 y=4");
    let short = "ko\tlevel1\tlevel2\nK00001\tT\tx\nK00002\tT\ty\nK00003\tT\t\n";
    assert_eq!(sums(&scratch, short, ""), "T=4 x=1 y=2");
    for sets in
        ["set\tko\nx\tK00001\nx\tK00002\n\tK00003\n", "ko\tset\nK00001\tx\nK00002\tx\nK00003\t\n"]
    {
        assert_eq!(sums(&scratch, sets, ""), "x=3");
        assert!(scratch.ok(&words(SUM)).stderr.contains("a member but no set"), "{sets}");
    }
}

#[test]
fn headings_differ_by_as_many_parents_as_it_takes() {
    let tree = "!\nAABC\nB  Sugar\nC    Others\nD      K00001\nAPTS\nB  Sugar\nC    Others\nD      K00002\n";
    assert_eq!(sums(&table(), tree, ""), "ABC; Sugar; Others=1 PTS; Sugar; Others=2");
}

#[test]
fn modules_nest_no_deeper_than_the_limit() {
    let scratch = table();
    let chain = |length: usize| -> String {
        (1..=length).map(|n| format!("M{n:05}\tK00001 M{:05}\n", n + 1)).collect()
    };
    assert!(sums(&scratch, &chain(32), "").starts_with("M00001=1 "));
    scratch.write("sets", chain(33));
    scratch.fails(&words(SUM), &["sets", "M00001", "limit of 32"]);
}
