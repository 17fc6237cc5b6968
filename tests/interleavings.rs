//! Runs the hand-written protocols between threads under loom, which tries every interleaving and every stale read
//! that a weakly ordered processor allows. The product's own files are compiled here, against loom's types.

#![allow(dead_code, reason = "each file has more than its protocol")]

#[path = "../src/method/rows/lists/growing.rs"]
mod growing;
#[path = "../src/method/rows/strands/pipe.rs"]
mod pipe;
#[path = "../src/method/rows/lists/places.rs"]
mod places;
#[path = "../src/system/switch.rs"]
mod switch;

mod system {
    pub mod sync {
        pub use loom::sync::atomic::{AtomicBool, AtomicU64};
        pub use loom::sync::{Arc, Condvar, Mutex};

        pub fn lock<T>(mutex: &Mutex<T>) -> loom::sync::MutexGuard<'_, T> {
            mutex.lock().unwrap()
        }

        /// Loom has none. This one takes loom's lock at each step, so that loom sees them all.
        pub struct OnceLock<T> {
            value: std::sync::OnceLock<T>,
            turn: Mutex<()>,
            was_set: Condvar,
        }

        impl<T> OnceLock<T> {
            pub fn new() -> Self {
                Self { value: std::sync::OnceLock::new(), turn: Mutex::new(()), was_set: Condvar::new() }
            }

            pub fn get_or_init(&self, make: impl FnOnce() -> T) -> &T {
                let _turn = lock(&self.turn);
                let value = self.value.get_or_init(make);
                self.was_set.notify_all();
                value
            }

            pub fn wait(&self) -> &T {
                let mut turn = lock(&self.turn);
                while self.value.get().is_none() {
                    turn = self.was_set.wait(turn).unwrap();
                }
                self.value.get().unwrap()
            }
        }
    }
}

mod kernel {
    pub const SPARE_BYTES: usize = 0;
}

mod error {
    #[derive(Debug, PartialEq)]
    pub struct Error;
    pub type Result<T> = std::result::Result<T, Error>;

    impl Error {
        pub fn cancelled() -> Self {
            Self
        }
    }
}

use loom::thread::spawn;
use system::sync::{Arc, AtomicBool, AtomicU64, Mutex, lock};

#[test]
fn a_pipe_gives_every_item_in_order_and_then_its_end() {
    loom::model(|| {
        let (sender, receiver) = pipe::pipe(1);
        spawn(move || [1, 2].into_iter().for_each(|item| sender.send(item)));
        assert_eq!([(); 3].map(|()| receiver.receive()), [Ok(1), Ok(2), Err(error::Error)]);
    });
}

#[test]
fn a_growing_list_gets_one_number_whoever_asks_first() {
    loom::model(|| {
        let shared = Arc::new((places::Places(vec![AtomicU64::new(0), AtomicU64::new(0)]), Mutex::new(0)));
        let threads = [0, 0, 1].map(|head| {
            let shared = shared.clone();
            spawn(move || shared.0.growing_number(head, &shared.1))
        });
        let numbers = threads.map(|thread| thread.join().unwrap());
        assert!(numbers == [0, 0, 1] || numbers == [1, 1, 0], "{numbers:?}");
    });
}

#[test]
fn a_thread_that_is_handed_a_block_knows_which_allocator_may_have_made_it() {
    loom::model(|| {
        let switch = Arc::new(switch::Switch { is_on: AtomicBool::new(false), has_been_on: AtomicBool::new(false) });
        let is_from_fast_allocator = Arc::new(Mutex::new(false));
        let job = switch.clone();
        spawn(move || {
            job.turn_on();
            job.turn_off();
        });
        let (maker, block) = (switch.clone(), is_from_fast_allocator.clone());
        spawn(move || {
            let is_on = maker.is_on();
            *lock(&block) = is_on;
        });
        if *lock(&is_from_fast_allocator) {
            assert!(switch.has_been_on());
        }
    });
}

#[test]
fn a_reader_of_a_growing_list_gets_its_pieces_in_order_and_is_woken_if_it_is_abandoned() {
    loom::model(|| {
        let shared = Arc::new((growing::GrowingLists::new(1..=2, 1), places::Places(vec![AtomicU64::new(0)])));
        shared.0.list(&shared.1, 0);
        let writer = shared.clone();
        let writer = spawn(move || {
            let second = growing::append(writer.0.list(&writer.1, 0), &[1]);
            let third = second.and_then(|link| growing::append(link, &[2]));
            usize::from(second.is_some()) + usize::from(third.is_some())
        });
        let failing = shared.clone();
        spawn(move || failing.0.abandon());
        let mut link = shared.0.list(&shared.1, 0);
        let mut read = Vec::new();
        while let growing::Next::Piece(piece) = link.wait() {
            read.extend_from_slice(&piece.bytes);
            link = &piece.next;
        }
        assert_eq!(read, [1, 2][..writer.join().unwrap()]);
    });
}
