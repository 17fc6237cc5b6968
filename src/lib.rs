mod error; mod generate; mod index; mod position; mod progress; mod solve; mod system; mod table; mod text; mod verify;
pub use error::*; pub use generate::{generate, Options}; pub use index::bound::Bound;
pub fn tmp() {
 let a: Vec<String> = std::env::args().collect();
 let sides: Vec<u32> = if a[1]=="-" {vec![]} else {a[1].split('x').map(|s| s.parse().unwrap()).collect()};
 let b = Bound{game:Default::default(), sides, squares: a[2].parse().ok()};
 let _ = std::fs::remove_dir_all("/tmp/t");
 let o = Options{memory: a.get(3).map(|m| m.parse::<u64>().unwrap()<<20), ..Default::default()};
 generate("/tmp/t",&b,&o,&()).unwrap();
 let v = table::view::View::open("/tmp/t".as_ref(),1<<20).unwrap();
 let t: index::digest::Tally = v.stored_layers().map(|l| v.record(l).unwrap().tally).sum();
 println!("{t:?} {}", v.bytes());
}
