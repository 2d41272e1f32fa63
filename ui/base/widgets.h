#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QFrame>
#include <QLabel>
#include <QPushButton>

#include <functional>

namespace kc::ui {

constexpr int Gap = 10;

// Key names and server messages can hold markup, so every label and tooltip is made here, as plain text.
// A role selects a look in the theme.
QLabel* makeLabel(const QString& text = {}, const char* role = "");
QLabel* makeHeading(const QString& text, double scale = 1);
QLabel* makeParagraph(const QString& text = {}, const char* role = "");
QString plainToolTip(const QString& text);
QString withoutMnemonics(QString text); // for buttons and tabs, where "&" has a meaning

QPushButton* makeButton(const QString& text, const char* objectName, const char* role = "");
QFrame* makeCard(QLayout* contents);

QIcon colorDot(const QString& color); // none for an empty text

// A null widget stands for a stretch.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets);
QVBoxLayout* column(std::initializer_list<QWidget*> widgets = {});

// States a risk, and calls `onAgreed` if the user accepts it. Cancel is the default.
void askConsent(QWidget* parent, const QString& risk, const QString& action, const std::function<void()>& onAgreed);

void askSavePath(QWidget* parent, const QString& title, const QString& fileName,
                 const std::function<void(const QString&)>& onChosen);

// One line of plain text that is cut short, rather than widening the window.
class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* role = "");
    void setFullText(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
};

// A combo box that matches the theme's flat fields. A style sheet can give it an arrow only from an image file.
class Choice : public QComboBox {
public:
    Choice();

protected:
    void paintEvent(QPaintEvent* event) override;
};

// A message across the top of a page, until it is dismissed or replaced.
class Banner : public QFrame {
    Q_OBJECT
public:
    Banner();
    void showNotice(const QString& text) { display(text, "notice"); }
    void showProblem(const QString& text) { display(text, "problem"); }
    QString text() const { return isHidden() ? QString() : m_label->text(); }

private:
    void display(const QString& text, const char* role);

    QLabel* m_label = makeParagraph();
};

} // namespace kc::ui
