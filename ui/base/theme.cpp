#include "ui/base/theme.h"

#include "ui/base/flatstyle.h"

#include <QApplication>
#include <QPalette>

namespace kc::ui {
namespace {

struct Scheme {
    QRgb window, surface, text, muted, border, accent, success, warning, danger;
};

constexpr Scheme Light{0xf3f4f6, 0xffffff, 0x1c2128, 0x5f6875, 0xd8dce2, 0x1f66d0, 0x11734f, 0x9a5b00, 0xc0271d};
constexpr Scheme Dark{0x181b20, 0x22262d, 0xe3e7ec, 0x9aa3af, 0x383e48, 0x62a0ff, 0x4cc99a, 0xf0b244, 0xff7b70};

const Scheme* current = &Light;

QPalette makePalette()
{
    using namespace colors;
    const QColor window(current->window);
    QPalette palette(mix(surface(), text(), 0.04), window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText,
                            QPalette::ToolTipText}) {
        palette.setColor(role, text());
        palette.setColor(QPalette::Disabled, role, mix(muted(), window, 0.35));
    }
    palette.setColor(QPalette::Base, surface());
    palette.setColor(QPalette::ToolTipBase, surface());
    palette.setColor(QPalette::PlaceholderText, muted());
    palette.setColor(QPalette::Highlight, mix(surface(), accent(), 0.24));
    palette.setColor(QPalette::Link, accent());
    return palette;
}

QString makeStyleSheet()
{
    using namespace colors;
    QString sheet = QStringLiteral(R"(
        QToolTip { color: @text; background: @surface; border: 1px solid @border; padding: 4px; }
        QFrame[role=card] { background: @surface; border: 1px solid @border; border-radius: 8px; }
        QFrame[role=notice] { background: @noticeFill; border-radius: 6px; }
        QFrame[role=problem] { background: @problemFill; border-radius: 6px; }
        QFrame[role=success] { background: @successFill; border-radius: 6px; }
        QFrame[role=caution] { background: @cautionFill; border-radius: 6px; }
        QLabel[role=fault] { color: @danger; }
        QLabel[role=muted] { color: @muted; }
        QLabel[role=problem] { color: @danger; }
        QPushButton { background: @surface; border: 1px solid @border; border-radius: 5px; padding: 5px 13px; }
        QPushButton:hover, QPushButton:focus { border-color: @accent; outline: none; }
        QPushButton:pressed { background: @border; }
        QPushButton[role=primary] { background: @accent; border-color: @accent; color: @onAccent; font-weight: bold; }
        QPushButton[role=primary]:hover, QPushButton[role=primary]:focus { border-color: @text; }
        QPushButton[role=link] { background: none; border-color: transparent; color: @accent; padding: 3px 5px; }
        QPushButton[role=link]:hover, QPushButton[role=link]:focus { border-color: @border; }
        QPushButton:disabled { background: none; border-color: @border; color: @disabled; }
        QPushButton[role=link]:disabled { border-color: transparent; color: @text; }
        QLineEdit { background: @surface; border: 1px solid @border; border-radius: 5px; padding: 4px 6px; }
        QLineEdit:focus { border-color: @accent; }
        QLineEdit[role=fault] { border-color: @danger; }
        QLineEdit:disabled { background: transparent; }
        QTableView, QTreeView, QPlainTextEdit { border: none; background: @surface; }
        QPlainTextEdit[role=field] { border: 1px solid @border; border-radius: 5px; }
        QHeaderView, QHeaderView::section { background: @surface; color: @muted; }
        QHeaderView::section { border: none; border-bottom: 1px solid @border; padding: 4px 7px; }
        QScrollBar { background: transparent; }
        QScrollBar:vertical { width: 12px; }
        QScrollBar:horizontal { height: 12px; }
        QScrollBar::handle { background: @handle; border-radius: 4px; margin: 2px; min-height: 28px; min-width: 8px; }
        QScrollBar::add-line, QScrollBar::sub-line { height: 0; width: 0; }
        QScrollBar::add-page, QScrollBar::sub-page { background: none; }
        QProgressBar { background: @border; border: none; border-radius: 2px; max-height: 4px; }
        QProgressBar::chunk { background: @accent; border-radius: 2px; }
        QSplitter::handle { background: transparent; }
        QComboBox { background: @surface; border: 1px solid @border; border-radius: 5px; padding: 5px 6px 5px 8px; }
        QComboBox:hover, QComboBox:focus { border-color: @accent; }
        QComboBox:disabled { background: transparent; }
        QComboBox::drop-down { border: none; }
        QTabWidget::pane { border: none; border-top: 1px solid @border; }
        QTabWidget > QTabBar::tab { color: @muted; padding: 4px 2px 4px 12px; border-right: 1px solid @border; }
        QTabWidget > QTabBar::tab:selected { color: @text; background: @surface; }
        QTabBar[role=views]::tab { color: @muted; border-bottom: 2px solid transparent; padding: 6px 14px; }
        QTabBar[role=views]::tab:hover { color: @text; }
        QTabBar[role=views]::tab:selected { color: @text; border-color: @accent; }
        QTabBar[role=views]::tab:disabled { color: @faint; }
    )");
    const std::pair<const char*, QColor> names[] = {{"@text", text()},
                                                    {"@muted", muted()},
                                                    {"@surface", surface()},
                                                    {"@border", border()},
                                                    {"@accent", accent()},
                                                    {"@onAccent", textOn(accent())},
                                                    {"@danger", danger()},
                                                    {"@disabled", mix(muted(), surface(), 0.35)},
                                                    {"@handle", mix(surface(), muted(), 0.45)},
                                                    {"@faint", mix(muted(), surface(), 0.55)},
                                                    {"@successFill", mix(surface(), ofSeries(2), 0.16)},
                                                    {"@cautionFill", mix(surface(), ofSeries(1), 0.22)},
                                                    {"@noticeFill", mix(surface(), accent(), 0.14)},
                                                    {"@problemFill", mix(surface(), danger(), 0.16)}};
    for (const auto& [name, color] : names)
        sheet.replace(name, color.name());
    return sheet;
}

} // namespace

void applyTheme(Theme theme)
{
    static const bool systemIsDark = [] {
        const bool isDark = QApplication::palette().window().color().lightness() < 128;
        QApplication::setStyle(new FlatStyle);
        return isDark;
    }();
    current = theme == Theme::Dark || (theme == Theme::System && systemIsDark) ? &Dark : &Light;
    QApplication::setPalette(makePalette());
    qApp->setStyleSheet(makeStyleSheet());
}

namespace colors {

QColor text()
{
    return current->text;
}

QColor muted()
{
    return current->muted;
}

QColor surface()
{
    return current->surface;
}

QColor border()
{
    return current->border;
}

QColor accent()
{
    return current->accent;
}

QColor success()
{
    return current->success;
}

QColor warning()
{
    return current->warning;
}

QColor danger()
{
    return current->danger;
}

QColor ofSeries(size_t index)
{
    // After Okabe and Ito's palette.
    constexpr std::array<QRgb, SeriesCount> hues{0x2f7fc4, 0xe6a02a, 0x1fa17c, 0xcc79a7, 0xd9662b, 0x6cc0ea, 0x8572c9};
    return hues[index % SeriesCount];
}

QColor ofType(KeyType type)
{
    return type == KeyType::Unknown ? mix(surface(), muted(), 0.55) : ofSeries(familyIndex(type) - 1);
}

QColor ofSeverity(Severity severity)
{
    return severity == Severity::Severe ? danger() : warning();
}

QColor mix(const QColor& from, const QColor& to, double amount)
{
    const auto blend = [amount](int a, int b) { return qRound(a + (b - a) * amount); };
    return {blend(from.red(), to.red()), blend(from.green(), to.green()), blend(from.blue(), to.blue())};
}

QColor textOn(const QColor& background)
{
    return qGray(background.rgb()) > 135 ? QColor(0x10141a) : QColor(Qt::white);
}

} // namespace colors
} // namespace kc::ui
