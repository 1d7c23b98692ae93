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
    assert_eq!(details.texts("drivers"), ["K00003 hom (80%); K00001 (20%)"]);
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
