//! Checks a user's shader against the vertices, the other stage and the resources that it will get.
//! Vulkan would not: a shader that does not fit is undefined behaviour.

use naga::{
    AddressSpace, Binding, EntryPoint, Handle, Module, ResourceBinding, Scalar, Span, Type,
    TypeInner,
};

use crate::frame::{Attribute, UNIFORM_BYTES};

/// Where the user's own uniforms are bound.
const USERS_BLOCK: ResourceBinding = ResourceBinding { group: 0, binding: 2 };

/// What is wrong, and where.
pub(super) struct Misfit(pub(super) Span, pub(super) String);

/// A member of the user's uniform struct: `count` floats.
#[derive(Debug)]
pub(super) struct Member {
    pub(super) name: String,
    pub(super) offset: usize,
    pub(super) count: usize,
}

type Stage<'a> = (&'a Module, &'a EntryPoint);

/// A scalar or a vector at a location.
#[derive(Clone, Copy, PartialEq)]
struct Slot {
    location: u32,
    scalar: Scalar,
    count: u8,
}

fn shape(inner: &TypeInner) -> Option<(Scalar, u8)> {
    inner.vector_size_and_scalar().map(|(size, scalar)| (scalar, size.map_or(1, |size| size as u8)))
}

fn slots(module: &Module, ty: Handle<Type>, binding: Option<&Binding>) -> Vec<Slot> {
    match (&module.types[ty].inner, binding) {
        (TypeInner::Struct { members, .. }, _) => members
            .iter()
            .flat_map(|member| slots(module, member.ty, member.binding.as_ref()))
            .collect(),
        (inner, Some(&Binding::Location { location, .. })) => shape(inner)
            .map(|(scalar, count)| Slot { location, scalar, count })
            .into_iter()
            .collect(),
        _ => Vec::new(),
    }
}

fn inputs((module, entry): Stage<'_>) -> impl Iterator<Item = Slot> {
    entry
        .function
        .arguments
        .iter()
        .flat_map(|argument| slots(module, argument.ty, argument.binding.as_ref()))
}

fn outputs((module, entry): Stage<'_>) -> Vec<Slot> {
    entry
        .function
        .result
        .iter()
        .flat_map(|result| slots(module, result.ty, result.binding.as_ref()))
        .collect()
}

/// An entry point has no span of its own, but its arguments and statements do.
fn place((_, entry): Stage<'_>) -> Span {
    let function = &entry.function;
    let expressions =
        function.expressions.iter().map(|(handle, _)| function.expressions.get_span(handle));
    expressions
        .chain(function.body.span_iter().map(|(_, span)| *span))
        .find(Span::is_defined)
        .unwrap_or_default()
}

/// Checks that each stage reads only what it is given, and that a colour comes out.
pub(super) fn stages(
    attributes: &[(Attribute, usize)],
    vertex: Stage<'_>,
    fragment: Stage<'_>,
) -> Result<(), Misfit> {
    let given = |slot: &Slot| match attributes.get(slot.location as usize) {
        Some((Attribute::Float(_) | Attribute::Normalised(_), _)) => slot.scalar == Scalar::F32,
        Some((Attribute::Short(_) | Attribute::Bytes, _)) => slot.scalar == Scalar::I32,
        Some((Attribute::Row | Attribute::Shares(_), _)) | None => false,
    };
    if let Some(Slot { location, .. }) = inputs(vertex).find(|slot| !given(slot)) {
        return Err(Misfit(
            place(vertex),
            format!("the vertex layout has no such type at location {location}"),
        ));
    }
    let varyings = outputs(vertex);
    // Sixteen is the least that Vulkan allows a device.
    if let Some(Slot { location, .. }) = varyings.iter().find(|slot| slot.location >= 15) {
        return Err(Misfit(
            place(vertex),
            format!("location {location} is beyond the last, which is 14"),
        ));
    }
    if let Some(Slot { location, .. }) = inputs(fragment).find(|slot| !varyings.contains(slot)) {
        let culprit = if fragment.1.name.starts_with(super::OURS) { vertex } else { fragment };
        let message = format!(
            "the vertex stage does not write the type that the fragment stage reads at location {location}"
        );
        return Err(Misfit(place(culprit), message));
    }
    if outputs(fragment) != [Slot { location: 0, scalar: Scalar::F32, count: 4 }] {
        return Err(Misfit(
            place(fragment),
            "the fragment stage must write one vec4f, at location 0".into(),
        ));
    }
    Ok(())
}

/// Checks that every resource is one of those in `built_in`, or the user's own block of uniforms,
/// whose members it returns.
pub(super) fn resources(module: &Module, built_in: &Module) -> Result<Vec<Member>, Misfit> {
    let mut members = Vec::new();
    for (handle, global) in
        module.global_variables.iter().filter(|(_, global)| global.space != AddressSpace::Private)
    {
        let misfit =
            |message: &str| Misfit(module.global_variables.get_span(handle), message.into());
        let inner = &module.types[global.ty].inner;
        if (global.space, global.binding) == (AddressSpace::Uniform, Some(USERS_BLOCK)) {
            let fits = inner.size(module.to_ctx()) as usize <= UNIFORM_BYTES && members.is_empty();
            members = named_floats(module, inner).filter(|_| fits).ok_or_else(|| {
                misfit("the uniforms must be one struct of at most 512 bytes, whose members are named f32 or vectors of f32")
            })?;
            continue;
        }
        let ours = built_in.global_variables.iter().map(|(_, ours)| ours);
        let mut same_place =
            ours.filter(|ours| (ours.space, ours.binding) == (global.space, global.binding));
        let fits = same_place.any(|ours| match (&built_in.types[ours.ty].inner, inner) {
            (TypeInner::Struct { span: whole, .. }, TypeInner::Struct { span: read, .. }) => {
                read <= &whole.next_multiple_of(16)
            }
            (ours, theirs) => ours == theirs,
        });
        if !fits {
            return Err(misfit(
                "nothing of this type is bound here; a shader's own uniforms go in @group(0) @binding(2)",
            ));
        }
    }
    Ok(members)
}

fn named_floats(module: &Module, inner: &TypeInner) -> Option<Vec<Member>> {
    let TypeInner::Struct { members, .. } = inner else { return None };
    // Some compilers wrap the struct in a block of its own.
    if let [only] = &members[..]
        && let wrapped @ TypeInner::Struct { .. } = &module.types[only.ty].inner
    {
        return named_floats(module, wrapped);
    }
    let member = |member: &naga::StructMember| {
        let (_, count) =
            shape(&module.types[member.ty].inner).filter(|(scalar, _)| *scalar == Scalar::F32)?;
        Some(Member {
            name: member.name.clone()?,
            offset: member.offset as usize,
            count: count.into(),
        })
    };
    members.iter().map(member).collect()
}
