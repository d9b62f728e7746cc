//! Mnemonics, and what the later stages need to know about each.

use crate::target::{Operation, Target};

macro_rules! opcodes {
    ($($target:ident { $($operation:ident: [$($op:ident)*])* })*) => {
        /// An Arm mnemonic, or one of the five pseudo-instructions that [`Inst`](super::Inst) lists.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($($($op,)*)*)*
        }

        impl Op {
            /// The mnemonic, with a capital.
            pub fn name(self) -> &'static str {
                match self {
                    $($($(Self::$op => stringify!($op),)*)*)*
                }
            }

            /// The first target that has it.
            pub fn target(self) -> Target {
                match self {
                    $($($(Self::$op)|* => Target::$target,)*)*
                }
            }

            /// What it costs on vectors of 32-bit lanes.
            pub fn operation(self) -> Operation {
                match self {
                    $($($(Self::$op)|* => Operation::$operation,)*)*
                }
            }
        }
    };
}

opcodes! {
    Sve {
        Branch: [Branch]
        ScalarSimple: [Madd Subs Cmp Csel Rdvl Cntb Cnth Cntw Cntd Cntp Incp Ptest Punpklo Punpkhi]
        PredicateLogic: [Ptrue Pfalse Whilelo Brkb Orrs]
        Shuffle: [Dup Rev Ext Splice Tbl Clastb Compact Zip1 Zip2 Uzp1 Uzp2 Trn1 Trn2 Sunpklo Sunpkhi Uunpklo Uunpkhi]
        Load: [
            Ld1b Ld1h Ld1w Ld1d Ld1sb Ld1sh Ld1sw Ld1rb Ld1rh Ld1rw Ld1rd Ld1rsb Ld1rsh Ld1rsw
            Ld2b Ld2h Ld2w Ld2d Ld3b Ld3h Ld3w Ld3d Ld4b Ld4h Ld4w Ld4d
        ]
        Store: [St1b St1h St1w St1d St2b St2h St2w St2d St3b St3h St3w St3d St4b St4h St4w St4d]
        Simple: [
            Enter Exit Label Copy Mov Fmov Dupm Fdup Index
            Add Sub Neg Abs Smin Umin Smax Umax Sabd Uabd Sqadd Uqadd Sqsub Uqsub
            And Orr Eor Bic Not Cnt Clz Revb Uaddv Andv Orv Eorv Sminv Uminv Smaxv Umaxv
        ]
        Blend: [Sel]
        Shift: [Lsl Lslr Lsr Lsrr Asr Asrr]
        Multiply32: [Mul Smulh Umulh Mla Mls Mad Msb]
        Dot: [Sdot Udot]
        Divide32: [Sdiv Sdivr Udiv Udivr]
        FloatAdd: [Fadd Fsub Fneg Fabs Fabd Fmin Fmax Fminnm Fmaxnm Faddv Fadda Fminnmv Fmaxnmv]
        FloatMultiply: [Fmul Fmla Fmls Fnmla Fnmls Fmad Fmsb Fnmad Fnmsb]
        DivideF32: [Fdiv Fdivr Fsqrt]
        Convert32: [Frintm Frintp Frintz Frinta Frintn Fcvt Fcvtzs Fcvtzu Scvtf Ucvtf]
        CompareToPredicate: [Cmpeq Cmpne Cmplt Cmple Cmpgt Cmpge Cmplo Cmpls Cmphi Cmphs]
        FloatCompareToPredicate: [Fcmeq Fcmne Fcmlt Fcmle Fcmgt Fcmge]
    }
    Sve2 {
        Blend: [Bsl]
        Simple: [
            Shadd Uhadd Srhadd Urhadd
            Saddlb Saddlt Uaddlb Uaddlt Ssublb Ssublt Usublb Usublt Saddwb Saddwt Uaddwb Uaddwt
        ]
        Multiply: [Sqdmulh Sqrdmulh Smullb Smullt Umullb Umullt Smlalb Smlalt Umlalb Umlalt]
        FloatMultiply: [Fmlalb Fmlalt]
        Convert32: [Fcvtlt Fcvtnt]
        Shift: [
            Srshr Urshr Ssra Usra Sadalp Uadalp Sshllb Sshllt
            Shrnb Shrnt Rshrnb Rshrnt Sqxtnb Sqxtnt Uqxtnb Uqxtnt Sqxtunb Sqxtunt
            Sqshrnb Sqshrnt Uqshrnb Uqshrnt Sqshrunb Sqshrunt
            Sqrshrnb Sqrshrnt Uqrshrnb Uqrshrnt Sqrshrunb Sqrshrunt
        ]
    }
    Fp8 {
        ScalarSimple: [Msr]
        FloatMultiply: [Fmlallbb Fmlallbt Fmlalltb Fmlalltt]
    }
    Sme {
        Dot: [Usdot]
        FloatMultiply: [Bfmlalb Bfmlalt]
    }
    Sme2 {
        Shift: [
            Sqcvt Uqcvt Sqcvtu Sqcvtn Uqcvtn Sqcvtun Sqrshr Uqrshr Sqrshru Sqrshrn Uqrshrn Sqrshrun
        ]
    }
}

impl Op {
    /// Whether it writes memory.
    pub fn is_store(self) -> bool {
        self.operation() == Operation::Store
    }

    /// Whether its first operand is a result.
    pub fn has_result(self) -> bool {
        use Op::*;
        !matches!(self, Exit | Label | Branch | Cmp | Ptest | Msr) && !self.is_store()
    }

    /// Whether it matters even when nothing reads its result.
    pub fn has_effect(self) -> bool {
        !self.has_result() || matches!(self, Self::Enter | Self::Subs | Self::Orrs)
    }

    /// Whether its result depends on its operands alone, and it does nothing else.
    pub fn is_pure(self) -> bool {
        let reads_state = self.operation() == Operation::Load
            || self == Self::Csel
            || self.target() == Target::Fp8;
        !reads_state && !self.has_effect()
    }

    /// Whether a MOVPRFX may come before its destructive form.
    pub fn takes_prefix(self) -> bool {
        use Op::*;
        let fills_top = matches!(self, Fcvtlt | Fcvtnt | Shrnt | Rshrnt)
            || matches!(self, Sqxtnt | Uqxtnt | Sqxtunt | Sqshrnt | Uqshrnt | Sqshrunt)
            || matches!(self, Sqrshrnt | Uqrshrnt | Sqrshrunt);
        !fills_top && !matches!(self, Fadda | Incp)
    }

    /// The operation that gives the same result from swapped operands.
    pub fn reversed(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            Mul | Smulh | Umulh | Smin | Umin | Smax | Umax | Sabd | Uabd | Srhadd | Urhadd
            | Shadd | Uhadd | Fabd | Fmin | Fmax | Fminnm | Fmaxnm => self,
            Sdiv => Sdivr,
            Udiv => Udivr,
            Fdiv => Fdivr,
            Lsl => Lslr,
            Lsr => Lsrr,
            Asr => Asrr,
            _ => return None,
        })
    }

    /// The multiply-add that overwrites a factor where this one overwrites the addend.
    pub fn overwriting_factor(self) -> Option<Self> {
        use Op::*;
        Some(match self {
            Mla => Mad,
            Mls => Msb,
            Fmla => Fmad,
            Fmls => Fmsb,
            Fnmla => Fnmad,
            Fnmls => Fnmsb,
            _ => return None,
        })
    }
}
