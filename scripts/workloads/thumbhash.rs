pub fn run(file: &[u8]) -> Vec<u8> {
    let (width, height, pixels) = crate::picture(file);
    thumbhash::rgba_to_thumb_hash(width as usize, height as usize, pixels)
}
