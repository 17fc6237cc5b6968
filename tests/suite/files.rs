//! `query --file` reads files as people save them, or says which line is wrong and why.

use crate::support::{Site, json_lines};

const CLEAN: &str = "5,5,3\n13,13,13,13,13,13\n2,1\n7\n";

#[test]
fn every_variant_gives_the_clean_result() {
    let site = Site::with("--box 6x13");
    let expected = site.feed("query --json --file -", CLEAN).ok();
    let texts = [
        "5,5,3\r\n6x13\r\n2,1\r\n7",
        "5,5,3\r6×13\r2 1\r7\r",
        "\u{feff}\"5,5,3\"\n\"6x13\"\n\"2,1\"\n\"7\"\n",
        "5;5;3;;;\n13;13;13;13;13;13\n;;;;;\n2;1;;;;\n7;;;;;\n",
        "5\t5\t3\t0\t0\t0\n13\t13\t13\t13\t13\t13\n\n2\t1\n7\n",
        "# my positions\n[5, 5, 3] # a loss\n\n  6 x 13  \n// more\n(2,1)\n7\n",
        "Bars to check\n\n5,5,3\n6x13\n2,1\n7\n",
        "Survey, December 2026\n,,\nid,Position,note\n1,\"5,5,3\",\"two\nlines\"\n2,6x13,bar\n3, \"2,1\",\n4,7,x\n",
        "sep=;\nposition;count\n5,5,3;9\n6x13;8\n2,1;7\n7;6\n",
        "position\n5,5,3\n6x13\nposition\n2,1\n=\"7\"\n",
        ",row1,row2,row3,row4,row5,row6,squares\n0,5,5.0,3.0,,,,13\n1,13,13,13,13,13,13,78\n2,2,1,NA,NA,NA,NA,3\n3,7,,,,,,7\n",
        "#\tposition\n1\t5 5 3\n2\t13^6\n3\t2+1\n4\t7\n",
        ",5,5,3\n,13,13,13,13,13,13\n,2,1\n,7\n",
        "```csv\n5E+00,5,3\n6x13\n2,1\n7.00\n```\n",
        &expected,
    ];
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("{mark}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let encoded = [
        utf16("\u{feff}", u16::to_le_bytes),
        utf16("\u{feff}", u16::to_be_bytes),
        "\u{feff}5,5,3\r\n6×13\r\n2,1\r\n7".encode_utf16().flat_map(u16::to_be_bytes).collect(),
        b"5,5,3\n6\xd713\n2,1\n7\n".to_vec(),
    ];
    for file in texts.iter().map(|text| text.as_bytes().to_vec()).chain(encoded) {
        assert_eq!(site.feed("query --json --file -", &file).out, expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn utf16_without_a_mark_is_refused_by_name() {
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let file: Vec<u8> = "5,5,3\r\n".encode_utf16().flat_map(bytes).collect();
        assert_eq!(Site::empty().feed("query --file -", file).fails(2, "UTF-16 with no byte order mark").out, "");
    }
}

#[test]
fn columns_can_be_picked_by_name() {
    let site = Site::with("--box 6x13");
    let read = |flags: &str, file: &str| site.feed(&format!("query --json --file - {flags}"), file);
    let expected = site.ok("query --json 2,1");
    assert_eq!(read("--column a b c d", "a,b,c,d,n\n2,1,0,0,2\n").ok(), expected);
    assert_eq!(read("--column a,b", "My list\n\nn;B;A\n9;1;2\n;;\n").ok(), expected);
    assert_eq!(read("--column p", "position,p\n7,\"2,1\"\n").ok(), expected);
    assert_eq!(read("--column h w --input bars", "w,h\n13,6\n").ok(), site.ok("query --json 6x13"));
    assert_eq!(read("--column a z", "a,b\n2,1\n").fails(2, "all the columns").out, "");
    read("--column a", "a,a\n2,1\n").fails(2, "two columns");
}

#[test]
fn ids_and_counts_are_never_read_as_rows() {
    let site = Site::with("--box 6x13");
    let files = [
        ("id,a,b\n9,5,3\n", "line 1"),
        ("Title\ncount\n9\n", "line 2"),
        ("1,3,4\n2,5,5\n3,6,7\n", "could be an id"),
        ("9,\"5,5,3\"\n", "several columns"),
        ("9;5,5,3\n", "several columns"),
        ("9\t5 5 3\n", "several columns"),
        ("position,count\n5,5,3,9\n", "4 cells"),
        ("position,position\n5,3\n", "two columns"),
        ("PK\x03\x04\x14\0", "workbook"),
        ("#VALUE!,5,3\n", "#value!"),
        ("[\n{\n\"position\": [\n5,\n", "ends within a list"),
        ("bar,rows,cols\n1,6,13\n", "position 1, or 6x13"),
        ("position,row1,row2\n7,2,1\n", "position 7, or 2,1"),
        ("0,1,2\n5,5,3\n", "--input rows or --input bars"),
        ("9,10\n6,13\n", "--input rows or --input bars"),
        ("Rows Cols Weight\n6 5 2\n", "a header or a title"),
        ("position,game\n4x4,yucky\n", "--game yucky"),
    ];
    for (file, saying) in files {
        assert_eq!(site.feed("query --file -", file).fails(2, saying).out, "", "{file}");
    }
    site.feed("query --file -", "8,5,3\n4,2,1,1\n").fails(2, "count of squares");
    site.feed("query --file -", "5,5,3\n,5,3\n").fails(2, "line 2: it starts in column 2");
    assert_eq!(site.feed("query --file -", "1,1\n2,2\n3,3\n").ok().lines().count(), 3);
}

#[test]
fn a_bad_line_is_named_and_the_rest_are_answered() {
    let file = format!("6y13\n2x2\n3,5,4\n{}\nbanana\n\"3\n40x40\n1\n", "1,".repeat(40_000));
    let ran = Site::with("--box 6x13").feed("query --json --file -", file);
    let lines = json_lines(&ran.out);
    assert_eq!(
        (ran.code, lines.len(), &lines[1]["outcome"], &lines[7]["outcome"]),
        (3, 8, &"win".into(), &"loss".into())
    );
    for (line, saying) in
        [(1, "whole number"), (3, "row 3"), (4, "65,536 bytes"), (5, "banana"), (7, "not in the table")]
    {
        let message = lines[line - 1]["message"].as_str().unwrap();
        assert!(message.starts_with(&format!("line {line}: ")) && message.contains(saying), "{message}");
    }
}

#[test]
fn our_own_output_feeds_back() {
    for bound in ["--box 5x7", "--box 2x3x3", "--box 2x2x2x2", "--game yucky --box 5x7"] {
        let site = Site::with(bound);
        let losing = site.json("info --json")["losing"].as_u64().unwrap() as usize;
        let exports = ["csv", "jsonl"]
            .map(|format| site.feed("query --json --file -", site.ok(&format!("export --format {format}"))).ok());
        let outcomes: Vec<_> = json_lines(&exports[0]).iter().map(|line| line["outcome"].clone()).collect();
        assert_eq!((outcomes, &exports[0]), (vec!["loss".into(); losing], &exports[1]), "{bound}");
        let bars = ["text", "csv", "json"]
            .map(|format| site.feed("query --file -", site.ok(&format!("bars --min-moves 1 --format {format}"))).ok());
        assert_eq!(bars[0].lines().count(), site.json("bars --min-moves 1 --format json").as_array().unwrap().len());
        assert!(bars.iter().all(|answers| *answers == bars[0] && !answers.contains("loss")), "{bound}");
    }
}

#[test]
fn lists_are_read_as_other_tools_print_them() {
    let site = Site::with("--box 6x13");
    let cases = [
        ("[[3], [2, 1], [1, 1, 1]]", "3 2,1 1,1,1"),
        ("{{3}, {2, 1}, {1, 1, 1}}", "3 2,1 1,1,1"),
        ("[[1, 1, 1], [1, 2], [3]]", "1,1,1 2,1 3"),
        ("[ [ 3 ], [ 2, 1 ], \n  [ 1, 1,\n 1 ], [ 1\\\n2 ] ]\n", "3 2,1 1,1,1 1x12"),
        ("[\n  [3],\n  [2, 1]\n]\n", "3 2,1"),
        ("[(3,), (2, 1)]", "3 2,1"),
        ("(5,5,3), (4,2,2), (3,2,0)", "5,5,3 4,2,2 3,2"),
        ("losses = [[1],[2,1]]", "1 2,1"),
        ("L := [ [ 1 ],\n # and one more\n [ 2, 1 ] ];", "1 2,1"),
        (r#"[{"rows":6,"cols":13}, {"position": "2,1", "note": "a ] or \" in it"}]"#, "6x13 2,1"),
        ("[\n  {\n    \"rows\": 6,\n    \"cols\": 13\n  }\n]\n", "6x13"),
        (r#"["6x13", "5,5,3", [2, 1]]"#, "6x13 5,5,3 2,1"),
        ("['6x13', '2,1']", "6x13 2,1"),
        ("# rows,cols\n5,10\n", "5x10"),
        ("# rows,cols\n5.000000000000000000e+00 1.000000000000000000e+01\n", "5x10"),
        ("Rows Cols\n6 13\n", "6x13"),
        ("# rows x cols\n6x13\n", "6x13"),
        ("# my positions\n5 3\n", "5,3"),
        ("position,rows,cols\n\"5,3\",2,5\n5,1,5\n", "5,3 5"),
        ("{2: 3}\n{1: 2, 3: 1}", "2,2,2 3,1,1"),
        ("[{2: 3}, {3: 1, 1: 2}]", "2,2,2 3,1,1"),
        ("4.0e+00 2.0e+00\n5.000e+00,1.000000000000000000e+00\n1.3E+01", "4,2 5,1 13"),
    ];
    for (file, positions) in cases {
        assert_eq!(
            site.feed("query --json --file -", file).ok(),
            site.ok(&format!("query --json {positions}")),
            "{file}"
        );
    }
    assert_eq!(site.ok("query --json '[[3], [2, 1]]'"), site.ok("query --json 3 2,1"));
    let long_line = format!("[{}[2, 1]]", "[5, 5, 3], ".repeat(30_000));
    assert_eq!(site.feed("query --file -", long_line).ok(), "5,5,3: loss\n".repeat(30_000) + "2,1: loss\n");
    site.feed("query --file -", "[[3], [2, 1]").fails(2, "ends within a list");
    assert_eq!(Site::with("--box 2x2x2").feed("query --file -", "[[2, 2], [2, 1]]").ok(), "2,2/2,1: loss\n");
}

#[test]
fn what_could_be_misread_is_refused_or_flagged_and_a_flag_settles_it() {
    let site = Site::with("--box 6x13");
    let answers = |flags: &str, file: &str| site.feed(&format!("query --outcome-only --file - {flags}"), file);
    answers("", "1,1,0\n2,1,1\n3,2,1\n").fails(2, "--input rows");
    assert_eq!(answers("--input rows", "1,1,0\n2,1,1\n3,2,1\n").ok(), "2x1: win\n2,1,1: win\n3,2,1: win\n");
    assert_eq!(answers("--input bars", "6,13\n1 1\n2x3\n").ok(), "6x13: win\n1x1: loss\n2x3: win\n");
    answers("--input bars", "6,13,2\n").fails(2, "two numbers");

    let skipped = answers("--skip-lines 1", "2\n5 5 3\n4 2 2\n");
    assert_eq!((&*skipped.out, &*skipped.err), ("5,5,3: loss\n4,2,2: loss\n", ""));
    for rounded in ["1.23E+03,5", "1E+01 5", "position\n1.2e+03"] {
        answers("", rounded).fails(2, "digits may have been lost");
    }
    for sum in ["3,2+2,1", "3x5 + 4x4", "'3 2 + 2 1'"] {
        site.run(&format!("query {sum}")).fails(2, "--sum");
    }
}

#[test]
fn indented_json_is_one_list_of_positions() {
    let site = Site::with("--box 5x5");
    let indented = serde_json::to_string_pretty(&serde_json::json!([[4, 2], [3, 3, 1]])).unwrap();
    assert_eq!(site.feed("query --file - --json", indented).ok(), site.ok("query 4,2 3,3,1 --json"));
}

#[test]
fn the_same_bytes_get_the_same_result_however_they_arrive() {
    let site = Site::with("--box 10x13");
    for file in
        ["1,6,13\n2,8,10\n3,9,10\n", "8,5,3\n4,2,1,1\n", "position,note\n3,\"two\nlines\"\n", "[\n[2, 1],\n[3]\n]\n"]
    {
        std::fs::write(site.path("asked"), file).unwrap();
        let at_once = site.run("query --file asked");
        let slowly =
            site.shell("while read -r line; do echo \"$line\"; sleep 0.1; done < asked | chomp query --file -");
        assert_eq!((at_once.code, at_once.out, at_once.err), (slowly.code, slowly.out, slowly.err));
    }
}
