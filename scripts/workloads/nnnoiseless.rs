use nnnoiseless::DenoiseState;

pub fn run(file: &[u8]) -> Vec<u8> {
    let (mut state, mut output) = (DenoiseState::new(), Vec::new());
    let mut clean = [0.0; DenoiseState::FRAME_SIZE];
    for frame in file.as_chunks::<2>().0.as_chunks::<{ DenoiseState::FRAME_SIZE }>().0 {
        state.process_frame(&mut clean, &frame.map(|sample| f32::from(i16::from_le_bytes(sample))));
        output.extend(clean.iter().flat_map(|&sample| (sample as i16).to_le_bytes()));
    }
    output
}
