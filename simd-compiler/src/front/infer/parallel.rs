//! The types of rayon's iterators, which give those of their closures' parameters.

use super::Inference;
use crate::front::chain::Pieces;
use crate::front::tree::MethodCall;
use crate::front::{Scalar, Type, TypeId};

impl<'a> Inference<'_, 'a> {
    /// Says whether the call makes or uses such an iterator. If so, it has visited the arguments.
    pub(super) fn parallel(&mut self, call: &MethodCall<'a>, result: TypeId) -> bool {
        let (name, receiver) = (call.name.as_str(), call.receiver.ty);
        let pieces = name.strip_prefix("par_").and_then(Pieces::named);
        let item = match (name, call.arguments.as_slice(), &self.types[receiver]) {
            (.., &Type::Parallel(item)) => return self.parallel_method(call, item, result),
            ("par_iter" | "par_iter_mut" | "into_par_iter" | "par_bridge", [], _) => {
                self.types.item(receiver)
            }
            (_, [size], _) if pieces.is_some() => {
                self.size(size);
                self.piece(receiver, size)
            }
            _ => return false,
        };
        self.types.require(result, Type::Parallel(item));
        true
    }

    fn parallel_method(&mut self, call: &MethodCall<'a>, item: TypeId, result: TypeId) -> bool {
        let (name, mut made) = (call.name.as_str(), self.types.fresh());
        match (name.trim_start_matches("try_"), call.arguments.as_slice()) {
            ("map" | "for_each", [function]) => self.apply(function, vec![item], made),
            ("map_with" | "for_each_with", [state, function]) => {
                self.visit(state);
                self.apply(function, vec![state.ty, item], made);
            }
            ("map_init" | "for_each_init", [start, function]) => {
                let state = self.types.fresh();
                self.apply(start, Vec::new(), state);
                self.apply(function, vec![state, item], made);
            }
            ("fold", [start, step]) if name == "fold" => {
                self.apply(start, Vec::new(), made);
                self.apply(step, vec![made, item], made);
            }
            ("reduce", [start, step]) if name == "reduce" => {
                self.apply(start, Vec::new(), item);
                self.apply(step, vec![item, item], item);
                self.types.unify(result, item);
                return true;
            }
            ("filter" | "any" | "all", [test]) => {
                self.test(test, item);
                made = item;
            }
            ("zip" | "zip_eq", [other]) => {
                self.visit(other);
                let pair = vec![item, self.types.item(other.ty)];
                made = self.types.add(Type::Tuple(pair));
            }
            ("enumerate", []) => {
                let pair = vec![self.types.scalar(Scalar::Usize), item];
                made = self.types.add(Type::Tuple(pair));
            }
            ("skip" | "take" | "step_by" | "with_min_len" | "with_max_len", [count]) => {
                self.size(count);
                made = item;
            }
            ("rev" | "copied" | "cloned", []) => made = item,
            ("sum" | "product", []) => {
                [call.type_argument, Some(item)]
                    .into_iter()
                    .flatten()
                    .for_each(|ty| self.types.unify(result, ty));
                return true;
            }
            _ => {
                call.arguments.iter().for_each(|argument| self.visit(argument));
                self.escape(
                    call.arguments.iter().map(|argument| argument.ty).chain([item, result]),
                );
                return true;
            }
        }
        if !name.contains("for_each") && !matches!(name, "any" | "all") {
            self.types.require(result, Type::Parallel(made));
        }
        true
    }
}
