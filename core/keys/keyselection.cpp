#include "core/keys/keyselection.h"

#include "core/base/units.h"
#include "core/keys/spill.h"

#include <QObject>

namespace kc {

Status checkSelectionSize(int64_t keys)
{
    if (keys == 0)
        return fail(Error::Kind::Invalid, QObject::tr("The selection holds no key. Widen the filters, or scan again."));
    if (keys > MostSelectedKeys)
        return fail(Error::Kind::Invalid,
                    QObject::tr("A remedy takes up to %1 keys at a time, and this selection holds more. Narrow it with "
                                "the ledger's filters.")
                        .arg(formatCount(MostSelectedKeys)));
    return {};
}

Result<std::vector<KeyRef>> selectRows(const KeyView& view)
{
    KC_TRY(checkSelectionSize(std::ssize(view.rows)));
    std::vector<KeyRef> selected;
    selected.reserve(view.rows.size());
    for (const KeyId id : view.rows)
        selected.push_back(view.keys->listed(id).ref);
    return selected;
}

Result<std::vector<KeyRef>> selectPattern(const KeyTable& keys, const PatternFilter& pattern, const JobControl& control)
{
    const KeyQuery query{.filter = {.pattern = pattern}};
    const KeyContext context;
    KeyMatcher matcher(query, context);
    std::vector<KeyRef> selected;
    const auto addPart = [&](const KeyTable& part) -> Status {
        for (KeyId id = 0; id < part.size(); ++id) {
            KC_TRY(control.checkStop());
            if (!matcher.passes(part, id))
                continue;
            selected.push_back(part.listed(id).ref);
            KC_TRY(checkSelectionSize(std::ssize(selected)));
        }
        return {};
    };
    KC_TRY(forEachPart(keys, addPart));
    KC_TRY(checkSelectionSize(std::ssize(selected)));
    return selected;
}

} // namespace kc
