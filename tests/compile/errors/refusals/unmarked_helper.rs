use simd_core::vectorize;

macro_rules! declare {
    ($name:ident, $unread:pat) => {
        fn $name(v: f32) -> f32 {
            v * v
        }
    };
}

declare!(curve, _);

fn logged(v: f32) -> f32 {
    println!("{v}");
    v
}

mod hidden {
    pub struct Gain {
        pub name: String,
        factor: Vec<f32>,
    }

    impl Gain {
        pub fn apply(&self, v: f32) -> f32 {
            v * self.factor[0]
        }
    }
}

#[vectorize]
pub fn within_helpers(x: &mut [f32], gain: &hidden::Gain) {
    for v in x.iter_mut() {
        *v = logged(*v);
    }
    for v in x {
        *v = gain.apply(*v);
    }
}

#[vectorize]
pub fn unknown_function(x: &mut [f32]) {
    for v in x {
        *v = curve(*v);
    }
}

fn main() {}
