//! The test, before dispatch, of whether the arguments are too small for any kernel to pay.
//!
//! The user's own function then runs. A variant would not do as well: it tests each loop's count in
//! each iteration of the loop around it, and LLVM's wider vector loops begin at greater counts.
//!
//! A second test likewise passes over the variants with wider registers.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::variants::{Compiled, Variants};
use crate::front::legality::Plan;
use crate::front::nest::{AxisId, OUTERMOST};
use crate::front::nesting;
use crate::front::origins::{Bound, Origins};
use crate::front::site::Site;
use crate::front::tree::{Expr, Function};
use crate::target::Arch;

/// With more tests than these, they would cost more than they save.
const MAX_TESTS: usize = 8;

/// A reason why a kernel does not run.
#[derive(Clone, PartialEq)]
enum Test {
    Below(Bound, u64),
    Above(Bound, u64),
    Differs(Bound, u64),
}

/// Each of these must have one test that holds.
type Tests = Vec<Vec<Test>>;

pub struct Shortcut<'t, 'a> {
    function: &'t Function<'a>,
    origins: Origins<'t, 'a>,
    /// For each architecture, unless some kernel may pay whatever the arguments are.
    tests: Vec<(Arch, Option<Tests>)>,
    /// The same for the kernels that would wait for a store, if there are any, and for those that
    /// must run. They decide alone, since LLVM's wider code for such a loop waits too.
    decisive: Vec<(Arch, Option<Tests>)>,
    has_stall: bool,
    /// Unless some wider kernel may pay whatever the arguments are.
    narrow: Option<Tests>,
    /// The work of a matrix product that holds all of the kernels.
    product: Option<Bound>,
}

impl<'t, 'a> Shortcut<'t, 'a> {
    pub fn new(item: &syn::ItemFn, function: &'t Function<'a>, variants: &Variants) -> Self {
        let generics = item.sig.generics.const_params().filter(|it| it.attrs.is_empty());
        let origins = Origins::new(function, generics.map(|it| it.ident.clone()).collect());
        let mut tests = Vec::new();
        for variant in &variants.all {
            crate::front::draft::intern(&mut tests, (variant.arch(), Some(Vec::new())));
        }
        Self {
            function,
            origins,
            decisive: tests.clone(),
            tests,
            has_stall: false,
            narrow: Some(Vec::new()),
            product: None,
        }
    }

    /// Notes something that gains at any size.
    pub fn close(&mut self) {
        self.tests.clear();
        self.decisive.clear();
        self.product = None;
    }

    /// Notes a matrix product, whose wider tile no bound rules out.
    pub fn add_product(&mut self) {
        self.close();
        self.narrow = None;
    }

    /// Notes that the function has no loop outside this product, which runs as written if it is tiny.
    pub fn leave_tiny(&mut self, nest: &'t Expr<'a>) {
        let own = Site::read(nest, self.function).ok().and_then(|site| self.origins.trips(&site));
        let times = |a, b| Bound::Product([a, b].into());
        self.product = own
            .zip(self.within(nest, usize::MAX))
            .map(|(own, all)| all.into_iter().fold(own, times));
    }

    /// Whether [`Self::is_short`] knows the count of a function's only kernel.
    pub fn is_bounded(&self, site: &Site<'t, 'a>, plan: &Plan) -> bool {
        let bounds = self.points(site, plan);
        bounds.is_some_and(|all| matches!(&all[..], [one] if !matches!(one, Bound::Constant(_))))
    }

    pub fn add(&mut self, site: &Site<'t, 'a>, plan: &Plan, kernel: Option<&Compiled>) {
        let Some(kernel) = kernel else { return self.close() };
        let bounds = self.points(site, plan);
        let stalls = plan.kernel.follows_store && !self.is_in_square(site);
        self.has_stall |= stalls;
        let differs = |&(id, value): &(_, i128)| {
            Some(Test::Differs(self.origins.parameter(id)?, value.try_into().ok()?))
        };
        let rows = self
            .origins
            .trips(site)
            .filter(|_| plan.schedule.jammed > 1 && !plan.schedule.is_padded);
        let too_few = rows.map(|rows| Test::Below(rows, plan.schedule.jammed));
        let unmet = Vec::from_iter(plan.assumed.iter().filter_map(differs).chain(too_few));
        let rounds =
            self.within(site.expr, usize::MAX).and_then(|all| <[_; 1]>::try_from(all).ok());
        let is_decisive = stalls || plan.findings.math.is_some();
        for (arch, tests) in self.decisive.iter_mut().filter(|_| is_decisive).chain(&mut self.tests)
        {
            let Some(least) = kernel.least_entering(*arch) else { continue };
            // A bound may be far too high, but not while the inner loop's own test holds.
            let is_tested = |bound: &Bound| {
                let is_own = |any: &Vec<_>| matches!(&any[..], [Test::Below(it, _)] if it == bound);
                tests.iter().flatten().any(is_own)
            };
            let too_long = rounds.clone().filter(|[bound]| is_tested(bound)).zip(plan.most_rounds);
            let too_long = too_long.map(|([bound], most)| Test::Above(bound, most));
            let others = Vec::from_iter(unmet.iter().cloned().chain(too_long));
            *tests = below(tests.take(), bounds.as_deref(), least, &others);
        }
        if let Some(least) = kernel.wider_from {
            self.narrow = below(self.narrow.take(), bounds.as_deref(), least, &unmet);
        }
    }

    /// Whether what bounds a loop bounds its whole nest. While it is short, it is then too little work to
    /// decide for the function's other loops.
    fn is_in_square(&self, site: &Site<'t, 'a>) -> bool {
        let mut nests = nesting::outermost(self.function).into_iter();
        let nest = nests.find(|it| it.extent.contains(&site.expr.extent.start));
        let outer = nest.and_then(|it| self.origins.trips(&Site::read(it, self.function).ok()?));
        outer.zip(self.origins.trips(site)).is_some_and(|(outer, own)| {
            outer.parameters().iter().all(|it| own.parameters().contains(it))
        })
    }

    /// The count of a plan's kernel is at most the greatest of these.
    fn points(&self, site: &Site<'t, 'a>, plan: &Plan) -> Option<Vec<Bound>> {
        let along = |axis: &AxisId| match plan.counts[axis.0] {
            Some(count) => Some(vec![Bound::Constant(count)]),
            None if *axis == OUTERMOST => Some(vec![self.origins.trips(site)?]),
            None => self.within(site.expr, plan.counts.len() - 1).filter(|all| !all.is_empty()),
        };
        let mut axes = plan.schedule.lanes.iter().map(along);
        let first = axes.next()??;
        axes.try_fold(first, |rows, columns| {
            let product = |(a, b): (&Bound, &Bound)| Bound::Product([a.clone(), b.clone()].into());
            let columns = columns?;
            Some(
                rows.iter()
                    .flat_map(|a| columns.iter().map(move |b| (a, b)))
                    .map(product)
                    .collect(),
            )
        })
    }

    /// Those of the loops within one, to some depth.
    fn within(&self, outer: &'t Expr<'a>, depth: usize) -> Option<Vec<Bound>> {
        let mut bounds = Vec::new();
        for inner in
            nesting::neighbours(self.function, outer).within.into_iter().filter(|_| depth > 0)
        {
            bounds.push(self.origins.trips(&Site::read(inner, self.function).ok()?)?);
            bounds.extend(self.within(inner, depth - 1)?);
        }
        Some(bounds)
    }

    /// An expression in the function's parameters, unless it could never hold.
    pub fn condition(&self) -> Option<TokenStream> {
        let on_arch = |(arch, tests): &(Arch, Option<Tests>)| {
            let (name, tests) = (format!("{arch:?}").to_lowercase(), tests.as_ref()?);
            let tests = tests.iter().map(|it| any(it));
            Some(quote!((::core::cfg!(target_arch = #name) #(&& #tests)*)))
        };
        let tests = if self.has_stall { &self.decisive } else { &self.tests };
        let is_tiny = self
            .product
            .iter()
            .map(spelt)
            .map(|work| quote!(#work < __simd::matrix::LEAST_WORK as ::core::primitive::u64));
        tests.iter().filter_map(on_arch).chain(is_tiny).reduce(|a, b| quote!(#a || #b))
    }

    /// The same for whether no wider kernel would run.
    pub fn is_short(&self) -> Option<TokenStream> {
        self.narrow.as_ref()?.iter().map(|it| any(it)).reduce(|a, b| quote!(#a && #b))
    }
}

/// The tests, and that each of the bounds is below `least` or one of the `others` holds, unless that
/// cannot or should not be tested.
fn below(
    tests: Option<Tests>,
    bounds: Option<&[Bound]>,
    least: u64,
    others: &[Test],
) -> Option<Tests> {
    let mut tests = tests?;
    let bounds = bounds.filter(|_| least > 1).unwrap_or(&[Bound::Constant(u64::MAX)]);
    for bound in bounds {
        let own = match *bound {
            Bound::Constant(most) if most < least => continue,
            Bound::Constant(_) => None,
            _ => Some(Test::Below(bound.clone(), least)),
        };
        let new = Vec::from_iter(own.into_iter().chain(others.iter().cloned()));
        if !tests.iter().any(|old| implies(old, &new)) {
            tests.retain(|old| !implies(&new, old));
            tests.push(new);
        }
    }
    let is_possible = tests.iter().all(|any| !any.is_empty());
    (is_possible && tests.iter().flatten().count() <= MAX_TESTS).then_some(tests)
}

/// Whether one of the `others` holds wherever one of these tests does.
fn implies(tests: &[Test], others: &[Test]) -> bool {
    let follows = |test: &Test, other: &Test| match (test, other) {
        (Test::Below(a, less), Test::Below(b, more)) => a == b && less <= more,
        _ => test == other,
    };
    tests.iter().all(|test| others.iter().any(|other| follows(test, other)))
}

fn any(tests: &[Test]) -> TokenStream {
    let test = |test: &Test| {
        let (Test::Below(bound, value) | Test::Above(bound, value) | Test::Differs(bound, value)) =
            test;
        let (bound, value) = (spelt(bound), Literal::u64_unsuffixed(*value));
        match test {
            Test::Below(..) => quote!(#bound < #value),
            Test::Above(..) => quote!(#bound > #value),
            Test::Differs(..) => quote!(__simd::differs(#bound, #value)),
        }
    };
    match Vec::from_iter(tests.iter().map(test)).as_slice() {
        [only] => only.clone(),
        all => quote!((#(#all)||*)),
    }
}

fn spelt(bound: &Bound) -> TokenStream {
    let (operation, operands) = match bound {
        Bound::Constant(count) => return quote!(#count),
        Bound::Parameter(name) => return quote!(__simd::Size(&#name).bound()),
        Bound::Sum(operands) => (quote!(::core::primitive::u64::saturating_add), operands),
        Bound::Product(operands) => (quote!(::core::primitive::u64::saturating_mul), operands),
        Bound::Least(operands) => (quote!(::core::cmp::Ord::min), operands),
    };
    let [a, b] = operands.each_ref().map(spelt);
    quote!(#operation(#a, #b))
}
