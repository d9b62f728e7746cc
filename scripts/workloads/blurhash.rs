pub fn run(file: &[u8]) -> Vec<u8> {
    let (width, height, pixels) = crate::picture(file);
    blurhash::encode(4, 3, width, height, pixels).unwrap().into_bytes()
}
