pub fn run(file: &[u8]) -> Vec<u8> {
    if file.starts_with(b"P7") { encode(file) } else { decode(file) }
}

fn decode(file: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

fn encode(file: &[u8]) -> Vec<u8> {
    let ((width, height, pixels), mut output) = (crate::picture(file), Vec::new());
    let mut encoder = png::Encoder::new(&mut output, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    output
}
