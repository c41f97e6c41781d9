//! The workloads on Tokio's current-thread runtime.
//!
//! `with-tokio NAME ITEMS` prints the count that proves the work, and the nanoseconds it took.
use std::cell::Cell;
use std::future::{poll_fn, Future};
use std::hint::black_box;
use std::pin::{pin, Pin};
use std::rc::Rc;
use std::task::Poll;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{channel, Receiver, Sender};
use tokio::task::{spawn, spawn_local, JoinHandle, LocalSet};
use tokio::time::{sleep, timeout, Sleep};

const HOUR: Duration = Duration::from_secs(3600);

async fn sum_of(tasks: impl IntoIterator<Item = JoinHandle<u64>>) -> u64 {
    let mut sum = 0;
    for task in tasks {
        sum += task.await.unwrap();
    }
    sum
}

// A C++ task can recurse and has its type erased. In Rust that is a boxed future.
#[inline(never)]
fn one() -> Pin<Box<dyn Future<Output = u64>>> {
    Box::pin(async { 1 })
}

async fn await_child(items: u64) -> u64 {
    let mut done = 0;
    for _ in 0..items {
        done += black_box(one()).await;
    }
    done
}

async fn yield_among(items: u64) -> u64 {
    let yielder = || async move {
        for _ in 0..items / 100 {
            tokio::task::yield_now().await;
        }
        items / 100
    };
    sum_of((0..100).map(|_| spawn(yielder())).collect::<Vec<_>>()).await
}

async fn spawn_and_join(items: u64) -> u64 {
    let mut tasks = Vec::with_capacity(1000);
    let mut done = 0;
    for _ in 0..items / 1000 {
        tasks.extend((0..1000).map(|_| spawn(async { 1 })));
        done += sum_of(tasks.drain(..)).await;
    }
    done
}

#[derive(Clone, Copy)]
enum Alarm {
    None,
    Select,
    Timeout,
}

async fn volley(mut inbox: Receiver<u64>, out: Sender<u64>, trips: u64, alarm: Alarm) -> u64 {
    let mut received = 0;
    for _ in 0..trips {
        received += match alarm {
            Alarm::None => inbox.recv().await,
            Alarm::Timeout => timeout(HOUR, inbox.recv()).await.unwrap(),
            Alarm::Select => tokio::select! {
                biased;
                item = inbox.recv() => item,
                _ = sleep(HOUR) => None,
            },
        }
        .unwrap();
        // The very last one finds that the other side has gone.
        let _ = out.send(1).await;
    }
    received
}

async fn round_trip(items: u64, alarm: Alarm) -> u64 {
    let (to_there, there) = channel(1);
    let (to_back, back) = channel(1);
    to_there.send(1).await.unwrap();
    let ours = spawn(volley(back, to_there, items, alarm));
    spawn(volley(there, to_back, items, alarm));
    ours.await.unwrap()
}

async fn stream(items: u64) -> u64 {
    let (out, mut inbox) = channel(64);
    spawn(async move {
        for _ in 0..items {
            out.send(1).await.unwrap();
        }
    });
    let consumer = spawn(async move {
        let mut done = 0;
        while let Some(item) = inbox.recv().await {
            done += item;
        }
        done
    });
    consumer.await.unwrap()
}

// A Sleep joins the timer wheel when it is first polled.
async fn arm(mut timer: Pin<&mut Sleep>) -> bool {
    poll_fn(|context| Poll::Ready(timer.as_mut().poll(context).is_pending())).await
}

async fn arm_and_cancel(items: u64) -> u64 {
    let spread = |index: u64| HOUR + Duration::from_millis(index * 7919 % 60_000);
    let mut pending: Vec<_> = (0..100_000).map(|index| Box::pin(sleep(spread(index)))).collect();
    for timer in &mut pending {
        arm(timer.as_mut()).await;
    }
    let mut done = 0;
    for index in 0..items {
        done += u64::from(arm(pin!(sleep(spread(index)))).await);
    }
    done
}

async fn connections(count: u64) -> Vec<(TcpStream, TcpStream)> {
    let door = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut made = Vec::new();
    for _ in 0..count {
        let near = TcpStream::connect(door.local_addr().unwrap()).await.unwrap();
        let (far, _) = door.accept().await.unwrap();
        near.set_nodelay(true).unwrap();
        far.set_nodelay(true).unwrap();
        made.push((near, far));
    }
    made
}

// The tasks give their sockets back, so that closing them is not timed.
async fn echo(items: u64, pairs: Vec<(TcpStream, TcpStream)>, kept: &mut Vec<TcpStream>) -> u64 {
    let times = items / pairs.len() as u64;
    let done = Rc::new(Cell::new(0));
    let mut tasks = Vec::new();
    for (mut near, mut far) in pairs {
        tasks.push(spawn_local(async move {
            let mut room = [0; 1024];
            for _ in 0..times {
                let size = far.read(&mut room).await.unwrap();
                far.write_all(&room[..size]).await.unwrap();
            }
            far
        }));
        let done = done.clone();
        tasks.push(spawn_local(async move {
            let mut room = [0; 1024];
            for _ in 0..times {
                near.write_all(&[0; 64]).await.unwrap();
                let size = near.read(&mut room).await.unwrap();
                done.set(done.get() + u64::from(size == 64));
            }
            near
        }));
    }
    for task in tasks {
        kept.push(task.await.unwrap());
    }
    done.get()
}

fn main() {
    let words: Vec<String> = std::env::args().collect();
    let (name, items) = (words[1].as_str(), words[2].parse().unwrap());
    let echoers = name.strip_prefix("echo-").map(|count| count.parse().unwrap());

    // A driver that is on gets polled, so each workload has only those that it needs.
    let mut builder = tokio::runtime::Builder::new_current_thread();
    if echoers.is_some() {
        builder.enable_io();
    } else if matches!(name, "race" | "timeout" | "arm") {
        builder.enable_time();
    }
    let runtime = builder.build().unwrap();
    let pairs = echoers.map(|count| runtime.block_on(connections(count)));
    let mut kept = Vec::new();

    let began = Instant::now();
    let done = match name {
        "await" => runtime.block_on(await_child(items)),
        "yield" => runtime.block_on(yield_among(items)),
        "spawn" => runtime.block_on(runtime.spawn(spawn_and_join(items))).unwrap(),
        "trip" => runtime.block_on(round_trip(items, Alarm::None)),
        "race" => runtime.block_on(round_trip(items, Alarm::Select)),
        "timeout" => runtime.block_on(round_trip(items, Alarm::Timeout)),
        "stream" => runtime.block_on(stream(items)),
        // Tokio's budget would otherwise answer for the timers, which would then not be armed.
        "arm" => runtime.block_on(tokio::task::unconstrained(arm_and_cancel(items))),
        _ => LocalSet::new().block_on(&runtime, echo(items, pairs.unwrap(), &mut kept)),
    };
    println!("{done} {}", began.elapsed().as_nanos());
}
