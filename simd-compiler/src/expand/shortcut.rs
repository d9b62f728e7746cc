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

/// With more kernels than this, the test would cost more than it saves.
const MAX_TESTS: usize = 6;

/// Bounds, and the counts that they must stay below.
type Tests = Vec<(Bound, u64)>;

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
        }
    }

    /// Notes something that gains at any size.
    pub fn close(&mut self) {
        self.tests.clear();
        self.decisive.clear();
    }

    /// Notes a matrix product, whose wider tile no bound rules out.
    pub fn add_product(&mut self) {
        self.close();
        self.narrow = None;
    }

    /// Whether [`Self::is_short`] knows the count of a function's only kernel.
    pub fn is_bounded(&self, site: &Site<'t, 'a>, plan: &Plan) -> bool {
        let bounds = self.points(site, plan);
        bounds.is_some_and(|all| matches!(&all[..], [one] if !matches!(one, Bound::Constant(_))))
    }

    pub fn add(&mut self, site: &Site<'t, 'a>, plan: &Plan, kernel: Option<&Compiled>) {
        let Some(kernel) = kernel else { return self.close() };
        let bounds = self.points(site, plan);
        self.has_stall |= plan.kernel.follows_store;
        let is_decisive = plan.kernel.follows_store || plan.findings.math.is_some();
        for (arch, tests) in self.decisive.iter_mut().filter(|_| is_decisive).chain(&mut self.tests)
        {
            let Some(least) = kernel.least_paying(*arch) else { continue };
            *tests = below(tests.take(), bounds.as_deref(), least);
        }
        if let Some(least) = kernel.wider_from {
            self.narrow = below(self.narrow.take(), bounds.as_deref(), least);
        }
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
            let tests = tests.iter().map(test);
            Some(quote!((::core::cfg!(target_arch = #name) #(&& #tests)*)))
        };
        let tests = if self.has_stall { &self.decisive } else { &self.tests };
        tests.iter().filter_map(on_arch).reduce(|a, b| quote!(#a || #b))
    }

    /// The same for whether no wider kernel would run.
    pub fn is_short(&self) -> Option<TokenStream> {
        self.narrow.as_ref()?.iter().map(test).reduce(|a, b| quote!(#a && #b))
    }
}

/// The tests, and that each of the bounds is below `least`, unless that cannot or should not be tested.
fn below(tests: Option<Tests>, bounds: Option<&[Bound]>, least: u64) -> Option<Tests> {
    let mut tests = tests?;
    for bound in bounds? {
        match (bound, tests.iter_mut().find(|test| test.0 == *bound)) {
            (&Bound::Constant(most), _) if most < least => {}
            (Bound::Constant(_), _) => return None,
            (_, Some(test)) => test.1 = test.1.min(least),
            (_, None) => tests.push((bound.clone(), least)),
        }
    }
    (least > 1 && tests.len() <= MAX_TESTS).then_some(tests)
}

fn test((bound, least): &(Bound, u64)) -> TokenStream {
    let (bound, least) = (spelt(bound), Literal::u64_unsuffixed(*least));
    quote!(#bound < #least)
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
