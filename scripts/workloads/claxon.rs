pub fn run(file: &[u8]) -> Vec<u8> {
    let mut reader = claxon::FlacReader::new(file).unwrap();
    let (mut blocks, mut buffer, mut output) = (reader.blocks(), Vec::new(), Vec::new());
    while let Some(block) = blocks.read_next_or_eof(buffer).unwrap() {
        buffer = block.into_buffer();
        output.extend(buffer.iter().flat_map(|&sample| (sample as i16).to_le_bytes()));
    }
    output
}
