//! `#[cfg]` within a function or a helper. `test` holds here.

use simd_harness::differential;

pub struct Gain {
    scale: u8,
}

#[differential]
fn in_the_function(x: &mut [u8]) {
    #[cfg(test)]
    let step = 3u8;
    #[cfg(not(test))]
    let step = absent();
    for v in x {
        #[cfg(target_endian = "big")]
        println!("{v}");
        let gain = Gain {
            #[cfg(not(test))]
            scale: 9,
            #[cfg(test)]
            scale: step,
        };
        *v = match *v {
            #[cfg(target_endian = "big")]
            0..=99 => 1,
            #[cfg(target_endian = "little")]
            0..=9 => 2,
            other => other.wrapping_mul(gain.scale),
        };
    }
}

fn shaped(v: u8) -> u8 {
    #[cfg(test)]
    let v = v ^ 5;
    #[cfg(not(test))]
    let v = absent(v);
    let gain = Gain {
        #[cfg(not(test))]
        scale: 9,
        #[cfg(test)]
        scale: 3,
    };
    match v {
        #[cfg(not(test))]
        0..=99 => 1,
        #[cfg(test)]
        0..=9 => 2,
        other => other.wrapping_mul(gain.scale),
    }
}

#[differential]
fn in_a_helper(x: &mut [u8]) {
    x.iter_mut().for_each(|v| *v = shaped(*v));
}
