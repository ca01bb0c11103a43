//! Counts the records of a CSV file in the quickest way that the `csv` crate has.

fn main() -> csv::Result<()> {
    let path = std::env::args_os().nth(1).expect("usage: bare-csv FILE");
    let (mut reader, mut record, mut count) = (csv::Reader::from_path(path)?, csv::ByteRecord::new(), 0_u64);
    while reader.read_byte_record(&mut record)? {
        count += 1;
    }
    println!("{count}");
    Ok(())
}
