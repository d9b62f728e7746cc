const STEP: u8 = 3;

#[derive(Clone, Copy, Default)]
pub struct Grey(u8);

impl Grey {
    pub fn lighter(self) -> Self {
        Self(self.0 + STEP)
    }

    pub fn level(self) -> u8 {
        self.0
    }
}
