#include "ui/split/planforms.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/plan/plantext.h"
#include "ui/split/groupeditor.h"

namespace kc::ui {
namespace {

QString textOfBytes(const std::string& bytes)
{
    return printable(bytes);
}

Result<std::string> parseText(const QString& text)
{
    return bytesFromText(text);
}

QString offsetText(int minutes)
{
    return QString::asprintf("%c%02d:%02d", minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
}

std::function<bool()> whenUsing(const SplitPlan& plan, Strategy strategy)
{
    return [&plan, strategy] { return plan.strategy == strategy; };
}

void addGroups(Form& form, SplitPlan& plan)
{
    auto* editor = new GroupEditor;
    form.addEditor(
        {"groups",
         {},
         QObject::tr("List names with commas between them; * stands for anything, as in addr_*. What no group takes "
                     "goes to a part called “rest”."),
         whenUsing(plan, Strategy::Groups)},
        editor, [editor, &plan] { editor->setGroups(plan.groups); },
        [editor, &plan] {
            return editor->groups().transform([&](const std::vector<Group>& groups) { plan.groups = groups; });
        });
    QObject::connect(editor, &GroupEditor::edited, &form, &Form::edited);
}

void addPeriods(Form& form, SplitPlan& plan)
{
    const auto applies = whenUsing(plan, Strategy::Periods);
    form.addChoice({"period", QObject::tr("One part for each"), {}, applies}, plan.period,
                   new Choice({QObject::tr("Day"), QObject::tr("Month")}));
    form.addChoice({"timeUnit", QObject::tr("Times count"), {}, applies}, plan.timeUnit,
                   new Choice({QObject::tr("Seconds since 1970"), QObject::tr("Milliseconds since 1970")}));
    form.addText({"utcOffset", QObject::tr("Offset from UTC"), QObject::tr("It decides when a day begins."), applies},
                 plan.utcOffsetMinutes, offsetText, parseUtcOffset);
    form.addText({"timeAfter", QObject::tr("The time follows"),
                  QObject::tr("The text that comes before the time in each item, such as \"created\":"),
                  [&plan, applies] { return applies() && plan.type == KeyType::List; }},
                 plan.timeAfter, textOfBytes, parseText);
}

} // namespace

Form* makeStrategyForm(SplitPlan& plan)
{
    auto* form = new Form;
    form->addText({"buckets", QObject::tr("Buckets"),
                   QObject::tr("The number cannot be changed later, so leave room to grow."),
                   whenUsing(plan, Strategy::Buckets)},
                  plan.buckets, formatCount, parseCount);
    addGroups(*form, plan);
    form->addText({"bounds", QObject::tr("Cut at scores"),
                   QObject::tr("Rising, with commas between them. Each is the lowest score of the next part."),
                   whenUsing(plan, Strategy::ScoreRanges)},
                  plan.bounds, boundsText, parseBounds);
    addPeriods(*form, plan);
    form->addText({"pageSize", QObject::tr("Items on a page"), {}, whenUsing(plan, Strategy::Pages)}, plan.pageSize,
                  formatCount, parseCount);
    form->addChoice({"pushesLeft", QObject::tr("New items go"), {}, [&plan] { return plan.type == KeyType::List; }},
                    plan.pushesLeft,
                    new Choice({QObject::tr("At the end (RPUSH)"), QObject::tr("At the start (LPUSH)")}));
    form->addText({"chunkBytes", QObject::tr("Size of a chunk"), {}, whenUsing(plan, Strategy::Chunks)},
                  plan.chunkBytes, exactBytesText, parseBytes);
    return form;
}

Form* makeDetailsForm(SplitPlan& plan)
{
    auto* form = new Form;
    form->addText({"nameTemplate", QObject::tr("Part names"),
                   QObject::tr("<key> is the old name, <part> a part's number or name, and <id> a family's *.")},
                  plan.nameTemplate, textOfBytes, parseText);
    form->addChoice({"bucketHash", QObject::tr("Bucket chosen by"), {}, whenUsing(plan, Strategy::Buckets)},
                    plan.bucketHash, new Choice({QObject::tr("CRC-32"), QObject::tr("Java's hashCode")}));
    form->addText({"deadline", QObject::tr("Deadline"),
                   QObject::tr("How long the application may act on one reading of the marker, the small key that "
                               "tells it which side to use. Each change of the marker is waited out.")},
                  plan.deadlineMs, millisecondsText, parseMilliseconds);
    return form;
}

} // namespace kc::ui
