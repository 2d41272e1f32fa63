#include "ui/split/groupeditor.h"

#include "core/base/text.h"
#include "core/plan/plantext.h"
#include "ui/base/widgets.h"

namespace kc::ui {
namespace {

QHBoxLayout* lineOf(QWidget* name, QWidget* patterns, QWidget* ttl, QWidget* remove)
{
    const int character = name->fontMetrics().horizontalAdvance(u'0');
    name->setFixedWidth(16 * character);
    ttl->setFixedWidth(13 * character);
    remove->setFixedWidth(4 * character);
    QHBoxLayout* line = row({name, patterns, ttl, remove});
    line->setStretch(1, 1);
    return line;
}

} // namespace

GroupEditor::GroupEditor()
    : m_layout(column())
{
    QPushButton* add = makeButton(tr("+ Add a group"), "addGroup", "link");
    m_layout->setSpacing(4);
    m_layout->addLayout(lineOf(makeLabel(tr("Group"), "muted"), makeLabel(tr("Takes"), "muted"),
                               makeLabel(tr("Own TTL"), "muted"), makeLabel()));
    m_layout->addLayout(row({add, nullptr}));
    setLayout(m_layout);
    connect(add, &QPushButton::clicked, this, [this] {
        addLine({});
        m_lines.back().name->setFocus();
    });
}

void GroupEditor::addLine(const Group& group)
{
    const auto makeEdit = [this](const char* objectName, const QString& name, const QString& text,
                                 const QString& hint) {
        auto* edit = new QLineEdit(text);
        edit->setObjectName(objectName);
        edit->setAccessibleName(name);
        edit->setPlaceholderText(hint);
        edit->setCursorPosition(0);
        connect(edit, &QLineEdit::textEdited, this, &GroupEditor::edited);
        return edit;
    };
    QLineEdit* name = makeEdit("groupName", tr("Name of the group"), printable(group.name), tr("name"));
    QLineEdit* patterns =
        makeEdit("groupPatterns", tr("What the group takes"), patternsText(group.patterns), tr("all the rest"));
    QLineEdit* ttl = makeEdit("groupTtl", tr("The group's own TTL"),
                              group.ttlMs == NoExpiry ? QString() : millisecondsText(group.ttlMs), tr("the key's"));
    QPushButton* remove = makeButton(QStringLiteral("×"), "removeGroup", "link");
    remove->setAccessibleName(tr("Remove the group"));
    QWidget* whole = makePanel(lineOf(name, patterns, ttl, remove));
    m_layout->insertWidget(m_layout->count() - 1, whole);
    m_lines.push_back({whole, name, patterns, ttl});
    connect(remove, &QPushButton::clicked, this, [this, whole] {
        std::erase_if(m_lines, [whole](const Line& line) { return line.whole == whole; });
        whole->hide();
        whole->deleteLater();
        emit edited();
    });
}

void GroupEditor::setGroups(const std::vector<Group>& groups)
{
    for (const Line& line : std::exchange(m_lines, {}))
        delete line.whole;
    for (const Group& group : groups)
        addLine(group);
}

Result<std::vector<Group>> GroupEditor::groups() const
{
    std::vector<Group> groups;
    for (const Line& line : m_lines) {
        Group group{bytesFromText(line.name->text().trimmed()), parsePatterns(line.patterns->text())};
        if (!line.ttl->text().trimmed().isEmpty()) {
            KC_LET(ttlMs, parseMilliseconds(line.ttl->text()));
            group.ttlMs = ttlMs;
        }
        if (group != Group())
            groups.push_back(std::move(group));
    }
    return groups;
}

} // namespace kc::ui
